// The gate's decisions, the same wherever the project merges. Each is made under the team's lock.
import { type PreparedMerge, prepareMerge } from '../../forge/local.ts';
import { branchName, type Project } from '../../forge/project.ts';
import { waitForHeartbeat } from '../../rules/state/waiting.ts';
import { complete } from '../../rules/tasks/complete.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { OVERRIDE } from '../../store/history/provenance.ts';
import type { Team } from '../../store/read/team.ts';
import { liveTask } from '../../store/read/view.ts';
import { mergeDueAt, recordMerge } from '../../store/records/pace.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { agentIdentity, crewtabFor } from '../../task/actor.ts';
import { awaitsReview } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { workMessage } from '../session/collect-work.ts';
import type { Supervision } from '../session/supervision.ts';
import { type CheckResult, hasPassed, NOTHING_TO_CHECK, runChecks } from './checks.ts';
import { isRepair, recordChecked, returnToAuthor, waitForRepair, waitQuietly } from './outcomes.ts';
import type { Submission } from './submission.ts';

/** `again`: something has moved, to code that the checks have not seen. */
export type Round = 'again' | 'over';

/** One round of a task's pass through the gate. */
export interface Pass {
  run: Supervision;
  team: Team;
  /** As it was when the round began. */
  task: Task;
  /** Runs `step` under the lock, on the task as it is then, unless it has left the gate. */
  locked<const T>(step: (tx: Transaction, task: Task, now: number) => Promise<T>): Promise<T | 'over'>;
}

/** Null if there is nothing to merge. */
async function prepare(
  root: string,
  task: Task,
  { project, commit, hasCode }: Submission,
): Promise<PreparedMerge | null> {
  if (project === null || !hasCode) return null;
  return prepareMerge(project, commit, agentIdentity(task.agent), `Merge ${workMessage(root, task.id, task.title)}`);
}

/** Outside the lock. Null if the submission is not one to check: it is empty, in conflict or objected to. */
export async function check({ run, team, task }: Pass, submission: Submission): Promise<CheckResult | null> {
  const { project, objection } = submission;
  const overridden = task.approvedBy === OVERRIDE;
  const merge = objection === null || overridden ? await prepare(team.root, task, submission) : null;
  if (project === null || merge?.kind !== 'ready') return null;
  return overridden ? NOTHING_TO_CHECK : runChecks(run, team, project, merge);
}

/** Ends the pass if the submission cannot go on. */
async function turnAway(
  tx: Transaction,
  task: Task,
  { project, objection }: Submission,
  checks: CheckResult,
  now: number,
): Promise<boolean> {
  if (objection !== null && task.approvedBy !== OVERRIDE) {
    await returnToAuthor(tx, task, { ...objection, now });
  } else if (project && checks.kind === 'fails-on-main' && !isRepair(tx, task, project, checks.command)) {
    await waitForRepair(tx, task, project, checks, now);
  } else if (checks.kind === 'failed' || checks.kind === 'fails-on-main') {
    await returnToAuthor(tx, task, { headline: `The check "${checks.command}" failed`, detail: checks.output, now });
  } else if (checks.kind === 'passed') return false;
  return true;
}

/** An approval outlives a change of tier only if the tier has fallen. */
function isUnrecorded(task: Task, { commit, hasCode, tier }: Submission): boolean {
  const retiered = task.approvedBy === null ? tier !== task.tier : tier > (task.tier ?? 0);
  return commit !== task.commit || (hasCode && retiered);
}

/** Cleared work may be merged now. `merge` is null if it has nothing to merge. */
export type Vetting = Round | { merge: Extract<PreparedMerge, { kind: 'ready' }> | null };

export async function vet(
  tx: Transaction,
  task: Task,
  submission: Submission,
  checks: CheckResult,
  now: number,
): Promise<Vetting> {
  const { root, settings, roles } = tx.team;
  const { project } = submission;
  const overridden = task.approvedBy === OVERRIDE;
  if (await turnAway(tx, task, submission, checks, now)) return 'over';
  const prepared = await prepare(root, task, submission);
  if (project && prepared?.kind === 'conflict') {
    const headline = `It conflicts with ${branchName(project)} in ${prepared.files.join(', ')}`;
    await returnToAuthor(tx, task, { headline, detail: '', now });
    return 'over';
  }
  const merge = prepared?.kind === 'ready' ? prepared : null;
  if (project && merge && !overridden && !(await hasPassed(root, project, task.id, merge.candidate))) return 'again';

  if (settings.review !== 'none' && !overridden && isUnrecorded(task, submission)) {
    await recordChecked(tx, task, submission, checks.kind === 'passed' ? checks.output : '', now);
    // That commit has moved the branch of a project that holds its team.
    if (merge && project?.teamPaths.length) return vet(tx, liveTask(tx, task.id), submission, checks, now);
  }
  const checked = liveTask(tx, task.id);
  if (awaitsReview(checked, reviewPolicy(settings, roles))) {
    if (checked.pullRequest !== null) waitForHeartbeat(root, task.id);
    if (checked.waiting !== null) await waitQuietly(tx, checked, null);
    return 'over';
  }
  const due = project && merge && !overridden ? mergeDueAt(tx, project.name) : 0;
  if (due <= now) return { merge };
  await waitQuietly(tx, checked, due);
  return 'over';
}

/** Completes a task whose work is on the project's branch. */
export async function finish(
  tx: Transaction,
  id: string,
  merged: { project: Project; commit: string; note?: string } | null,
  now: number,
): Promise<'over'> {
  const task = liveTask(tx, id);
  if (merged !== null) {
    tx.addTrailer('Merged', `${merged.project.name} ${merged.commit}`);
    recordMerge(tx, merged.project.name, now);
  }
  const by = tx.team.settings.agents.find((agent) => agent === task.approvedBy) ?? task.agent;
  const body = [task.summary, merged?.note].filter(Boolean).join('\n');
  await complete(tx, task, { actor: crewtabFor(by), now, body, overridden: task.approvedBy === OVERRIDE });
  return 'over';
}
