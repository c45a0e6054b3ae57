// Takes the steps that schedule/gate.ts names, in the same way wherever the project merges.

import { type PreparedMerge, prepareMerge, type ReadyMerge } from '../../forge/local.ts';
import { branchName, type Project } from '../../forge/project.ts';
import { waitForHeartbeat } from '../../rules/state/waiting.ts';
import { complete } from '../../rules/tasks/complete.ts';
import { type GateState, nextGateStep, OVERRIDE } from '../../schedule/gate.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { ONTO_TRAILER } from '../../store/history/merges.ts';
import { updateStanding } from '../../store/local/upstream-notes.ts';
import { workMessage } from '../../store/read/task-work.ts';
import { liveTask } from '../../store/read/view.ts';
import { mergeDueAt, recordMerge } from '../../store/records/pace.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { agentIdentity, crewtabFor } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import { type CheckResult, NOTHING_TO_CHECK, passOf, runChecks } from './checks.ts';
import { resumeProject } from './customs.ts';
import { isRepair, recordChecked, returnIfSpokenOf, returnToAuthor, waitForRepair, waitQuietly } from './outcomes.ts';
import type { Pass, Round } from './pass.ts';
import type { Submission } from './submission.ts';
import { verifyWork } from './verify.ts';

export type { Pass, Round };

/** Null if there is nothing to merge. */
export async function prepare(task: Task, { project, change, hasCode }: Submission): Promise<PreparedMerge | null> {
  if (project === null || change === null || !hasCode) return null;
  return prepareMerge(project, change, agentIdentity(task.agent), workMessage(task.id, task.title));
}

/** Outside the lock. Null if the submission is not one to check: it is empty, in conflict or objected to. */
export async function check(pass: Pass, submission: Submission): Promise<CheckResult | null> {
  const { task } = pass;
  const { project, objection } = submission;
  const overridden = task.approvedBy === OVERRIDE;
  const merge = objection === null || overridden ? await prepare(task, submission) : null;
  if (project === null || merge?.kind !== 'ready')
    return overridden || objection || merge?.kind === 'conflict' ? null : verifyWork(pass, submission, null);
  if (overridden) return NOTHING_TO_CHECK;
  const ran = await runChecks(pass, project, merge);
  return (ran.kind === 'passed' && (await verifyWork(pass, submission, merge))) || ran;
}

/** Any pass will do for a review. Only one on the code that the merge would make now will do for that. */
function checksOn(
  root: string,
  id: string,
  project: Project | null,
  merge: PreparedMerge | null,
  ran: CheckResult,
): GateState['checks'] {
  if ('command' in ran) return ran;
  const passed = project !== null && merge?.kind === 'ready' && passOf(root, project, id, merge.tree) !== null;
  return { kind: passed ? 'passed' : 'ran' in ran ? 'passed-earlier' : 'not-run' };
}

function describeMerge(project: Project | null, merge: PreparedMerge | null): GateState['merge'] {
  if (project && merge?.kind === 'conflict') return { ...merge, branch: branchName(project) };
  return { kind: merge?.kind === 'ready' ? 'ready' : 'nothing' };
}

/** Cleared work may be merged now. `merge` is null if it has nothing to merge. */
export type Vetting = Round | { merge: ReadyMerge | null };

/** Takes the gate's steps that need only the lock, and returns at the first that needs more. */
export async function vet(
  tx: Transaction,
  task: Task,
  work: Submission,
  ran: CheckResult,
  now: number,
  hasTurn: boolean = true,
): Promise<Vetting> {
  if (ran.kind === 'stopped') return 'over';
  const { root, settings, roles } = tx.team;
  const { project } = work;
  const merge = await prepare(task, work);
  const step = nextGateStep({
    task,
    work,
    now,
    hasTurn,
    policy: reviewPolicy(settings, roles),
    merge: describeMerge(project, merge),
    checks: checksOn(root, task.id, project, merge, ran),
    mendsMain: project !== null && ran.kind === 'fails-on-main' && isRepair(tx, task, project, ran.command),
    dueAt: project ? mergeDueAt(tx, project.name) : 0,
  });
  switch (step.kind) {
    case 'run-checks':
      return 'again';
    case 'merge':
    case 'complete':
      if (await returnIfSpokenOf(tx, task, now)) return 'over';
      return { merge: merge?.kind === 'ready' ? merge : null };
    case 'record':
      if (project && work.hasCode) resumeProject(tx, project.name);
      await recordChecked(tx, task, work, step.changes, ran.output, now);
      return vet(tx, liveTask(tx, task.id), work, ran, now, hasTurn);
    case 'return':
      await returnToAuthor(tx, task, { ...step.objection, now });
      return 'over';
    case 'wait-for-repair':
      if (project) await waitForRepair(tx, task, project, step.failure, now);
      return 'over';
    case 'await-review':
      if (task.pullRequest !== null) waitForHeartbeat(root, task.id);
      await waitQuietly(tx, task, null);
      return 'over';
    case 'queue':
      await waitQuietly(tx, task, null);
      return 'over';
    case 'wait':
      await waitQuietly(tx, task, step.until);
      return 'over';
  }
}

export interface Merged {
  project: Project;
  commit: string;
  /** The commit before it, since a move of the branch may bring several tasks. */
  onto?: string | undefined;
  note?: string;
}

/** Completes a task whose work is on the project's branch. */
export async function finish(tx: Transaction, id: string, merged: Merged | null, now: number): Promise<'over'> {
  const task = liveTask(tx, id);
  if (merged !== null) {
    tx.addTrailer('Merged', `${merged.project.name} ${merged.commit}`);
    if (merged.onto) tx.addTrailer(ONTO_TRAILER, merged.onto);
    if (tx.team.settings.projects[merged.project.name]?.push)
      updateStanding(tx.team.root, merged.project.name, { owesPush: true });
    resumeProject(tx, merged.project.name);
    recordMerge(tx, merged.project.name, now);
  }
  const by = tx.team.settings.agents.find((agent) => agent === task.approvedBy) ?? task.agent;
  const body = [task.summary, merged?.note].filter(Boolean).join('\n');
  await complete(tx, task, { actor: crewtabFor(by), now, body, overridden: task.approvedBy === OVERRIDE });
  return 'over';
}
