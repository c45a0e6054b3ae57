import { reviewPolicy } from '../../schedule/team-state.ts';
import { creditWork } from '../../store/history/provenance.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Actor } from '../../task/actor.ts';
import { isWithdrawn, seen, withSeen } from '../../task/github-seen.ts';
import { isGoal } from '../../task/goal.ts';
import { escalationNotice, reviewNotice } from '../../task/notices.ts';
import { reviewerOf } from '../../task/review-policy.ts';
import type { Task, TaskChanges } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { type Standing, standingsOf, statusAfter, type TransitionName } from '../../task/transitions.ts';
import { keepOffOwnersBlock, referToManager, whoHas } from '../messages/blockers.ts';
import { recordHeard, refuseIfSaidSinceClaim } from '../messages/heard.ts';

/** Nothing that was said of an earlier commit holds for the next. */
export const UNCHECKED: TaskChanges = { commit: null, tier: null, approvedBy: null, waiting: null, verified: [] };
export const FRESH_SUBMISSION: TaskChanges = {
  ...UNCHECKED,
  returned: null,
  notBefore: null,
  completedAt: null,
  claimedBy: null,
};
export const UNBLOCKED: TaskChanges = { blockedReason: null, blockedAt: null, loop: [], keptIn: null };

export function reviewerFor({ team }: View, task: Task): string | null {
  const policy = reviewPolicy(team.settings, team.roles);
  if (isGoal(task)) return 'owner';
  return policy === null ? null : reviewerOf(task, policy);
}

export function standings(view: View, actor: Actor, task: Task): Standing[] {
  return standingsOf(actor, task, view.team.settings.manager, reviewerFor(view, task));
}

/** Whoever makes one of these has the whole task before them. */
const VOUCHING: TransitionName[] = ['submit', 'override', 'intercept', 'approve'];

const isSubmitted = ({ commit, waiting, proposedAt }: Task): boolean => (commit ?? waiting ?? proposedAt) !== null;

/** A merge queue would not wait for the next heartbeat. */
export function withdrawIfUnwanted(tx: Transaction, task: Task): void {
  if (isWithdrawn(task)) tx.afterwards({ kind: 'withdraw-pull', task: task.id });
}

/** Every change of status goes through the transition table here. */
export async function move(
  tx: Transaction,
  actor: Actor,
  name: TransitionName,
  task: Task,
  changes: TaskChanges,
): Promise<Task> {
  const status = statusAfter(name, task, standings(tx, actor, task));
  const isOutside = actor.kind === 'agent' && actor.session === null;
  if (name === 'submit' && isOutside) await refuseIfSaidSinceClaim(tx, task);
  if (name === 'start' || name === 'submit') creditWork(tx, actor, task.id);
  // Until its checks have passed, nothing else shows that a blocked task was submitted.
  const interrupted = name === 'block' && actor.kind === 'owner' && task.status === 'in-review' && !isSubmitted(task);
  const kept = interrupted && { waiting: 'another pass through the gate' };
  const isUndone = (name === 'reopen' || name === 'revert') && seen(task, 'issue').length > 0;
  const moved = await tx.update(task.id, {
    ...kept,
    ...(changes.blockedReason !== undefined && { blockedNeed: null }),
    ...(isUndone && withSeen(task, 'undone', [1])),
    ...(status === 'completed' && withSeen(task, 'open', [])),
    ...changes,
    ...(name === 'start' && { keptIn: null, proposedAt: null }),
    status,
  });
  const isOutsideClaim = name === 'start' && isOutside;
  if (isOutsideClaim || VOUCHING.includes(name)) recordHeard(tx, moved, isOutsideClaim);
  withdrawIfUnwanted(tx, moved);
  return moved;
}

/** The same move for many tasks. */
export async function moveAll(
  tx: Transaction,
  actor: Actor,
  name: 'cancel' | 'block',
  tasks: Task[],
  changes: TaskChanges,
): Promise<void> {
  const [status] = tasks.map((task) => statusAfter(name, task, standings(tx, actor, task)));
  await tx.updateAll(tasks, { ...changes, status });
  for (const task of tasks) withdrawIfUnwanted(tx, { ...task, status: status ?? task.status });
}

/** Back to where it was blocked from: the queue, or the gate if its submission still stands. */
export function release(tx: Transaction, actor: Actor, task: Task, changes: TaskChanges = {}): Promise<Task> {
  if (whoHas(tx, task) === 'owner') keepOffOwnersBlock(tx, actor, task);
  if (task.proposedAt !== null && tx.team.settings.plans === 'approve') tx.notify(reviewNotice(task));
  return move(tx, actor, isSubmitted(task) ? 'resubmit' : 'unblock', task, { ...UNBLOCKED, ...changes });
}

export interface Escalation {
  reason: string;
  help: string;
  /** In the words of whoever is blocked. */
  need?: string;
  /** The tasks that it loops through, if that is the reason. The block then ends with the loop. */
  loop?: string[];
  now: number;
  /** For the manager's inbox. With `both`, the owner hears at once too. Left out, only the owner can free the task. */
  refer?: { holder: 'manager' | 'both'; text: string } | null;
}

/** Blocks a task until someone runs `unblock`, and says so once. */
export async function escalate(
  tx: Transaction,
  actor: Actor,
  task: Task,
  { reason, help, need, now, refer, loop = [] }: Escalation,
): Promise<Task> {
  const blocked = await move(tx, actor, 'block', task, {
    blockedReason: reason,
    blockedNeed: need ?? null,
    blockedAt: timestamp(now),
    loop,
  });
  const referred = refer ? referToManager(tx, blocked, { ...refer, now }) : false;
  if (!referred || refer?.holder === 'both') tx.notify(escalationNotice(blocked, reason, help));
  return blocked;
}
