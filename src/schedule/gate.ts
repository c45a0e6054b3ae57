// What the gate does next with a submission. The engine finds out the state and takes the step.

import { awaitsReview, type ReviewPolicy, type Tier } from '../task/review-policy.ts';
import type { Task, TaskChanges } from '../task/task.ts';
import { isVerified } from '../task/verify.ts';

/** In Approved By: the gate merges this work with no checks and no review. */
export const OVERRIDE: string = 'owner (override)';

export interface Objection {
  /** One line. */
  headline: string;
  detail: string;
}

/** What was really submitted, whatever the author says. */
export interface Work {
  /** Without a project, the fingerprint of the task's folder. */
  commit: string;
  /** Whether there is anything to merge. */
  hasCode: boolean;
  tier: Tier;
  /** Why it may not be merged, whatever the checks say. */
  objection: Objection | null;
}

export interface CheckFailure {
  /** `fails-on-main`: it fails without this work too. */
  kind: 'failed' | 'fails-on-main';
  command: string;
  output: string;
  /** It is the task's own command, and not one of the project's checks. */
  ofVerify?: true;
}

export interface GateState {
  task: Task;
  policy: ReviewPolicy | null;
  work: Work;
  /** What merging it into the project's branch, as that is now, would meet. */
  merge: { kind: 'nothing' | 'ready' } | { kind: 'conflict'; branch: string; files: string[] };
  /** On the tree that the merge would make. `passed-earlier`: on this work, but the branch has moved since. */
  checks: { kind: 'passed' | 'passed-earlier' | 'not-run' } | CheckFailure;
  /** No other pass is about to move the project's branch. */
  hasTurn: boolean;
  /** The task is the one that is to mend the failing check, or that one waits on it. */
  mendsMain: boolean;
  /** The earliest merge that the project's pace allows. */
  dueAt: number;
  now: number;
}

export type GateStep =
  | { kind: 'return'; objection: Objection }
  | { kind: 'wait-for-repair'; failure: CheckFailure }
  | { kind: 'run-checks' }
  /** Pins the review to this commit. */
  | { kind: 'record'; changes: TaskChanges }
  | { kind: 'await-review' }
  | { kind: 'wait'; until: number }
  /** For the next batch. */
  | { kind: 'queue' }
  | { kind: 'merge' }
  /** There is nothing to merge. */
  | { kind: 'complete' };

function turnAway({ work, merge, checks, mendsMain }: GateState, overridden: boolean): GateStep | null {
  const sendBack = (headline: string, detail: string): GateStep => ({
    kind: 'return',
    objection: { headline, detail },
  });
  if (work.objection !== null && !overridden) return { kind: 'return', objection: work.objection };
  if (checks.kind === 'fails-on-main' && !mendsMain) return { kind: 'wait-for-repair', failure: checks };
  if ('command' in checks && checks.ofVerify) return sendBack(`Verify failed: ${checks.command}`, checks.output);
  if ('command' in checks) return sendBack(`The check "${checks.command}" failed`, checks.output);
  if (merge.kind === 'conflict') return sendBack(`It conflicts with ${merge.branch} in ${merge.files.join(', ')}`, '');
  return null;
}

/** An approval outlives a change of tier only if the tier has fallen. */
function isUnrecorded(task: Task, { commit, hasCode, tier }: Work): boolean {
  const retiered = task.approvedBy === null ? tier !== task.tier : tier > (task.tier ?? 0);
  return commit !== task.commit || (hasCode && retiered);
}

export function nextGateStep(state: GateState): GateStep {
  const { task, policy, work, merge, checks, hasTurn, dueAt, now } = state;
  const overridden = task.approvedBy === OVERRIDE;
  const refusal = turnAway(state, overridden);
  if (refusal !== null) return refusal;
  const last: GateStep = { kind: merge.kind === 'ready' ? 'merge' : 'complete' };
  if (overridden) return last;
  if (!isVerified(task)) return { kind: 'run-checks' };
  if (merge.kind === 'ready' && checks.kind === 'not-run') return { kind: 'run-checks' };
  const queues = merge.kind === 'ready' && !hasTurn;
  // With no review, only work that has to queue needs a record that it passed.
  if (policy === null ? queues && work.commit !== task.commit : isUnrecorded(task, work)) {
    const { commit, tier } = work;
    return { kind: 'record', changes: { commit, tier, approvedBy: null, waiting: null, notBefore: null, strikes: 0 } };
  }
  if (awaitsReview(task, policy)) return { kind: 'await-review' };
  const isPaced = merge.kind === 'ready' && task.reverts === null;
  if (isPaced && dueAt > now) return { kind: 'wait', until: dueAt };
  if (queues) return { kind: 'queue' };
  return merge.kind === 'ready' && checks.kind !== 'passed' ? { kind: 'run-checks' } : last;
}
