import { listIds } from '../../store/git/commit-message.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../../task/actor.ts';
import { alertNotice } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { whoHas } from '../messages/blockers.ts';
import { escalate, moveAll, UNBLOCKED } from './move.ts';

/** More than this, one by one, would flood the manager's inbox and then the owner's channel. */
const MOST_REFERRED: number = 10;

export function cancelAll(tx: Transaction, actor: Actor, tasks: Task[], now: number): Promise<void> {
  const closed = { ...UNBLOCKED, completedAt: timestamp(now), claimedBy: null, waiting: null, proposedAt: null };
  return moveAll(tx, actor, 'cancel', tasks, closed);
}

/** Blocks the tasks that wait on a cancelled one, in the next commit. */
export async function blockStranded(tx: Transaction, tasks: Task[], cancelled: string, now: number): Promise<void> {
  const reason = `It waits on ${cancelled}, which was cancelled`;
  if (tasks.length > MOST_REFERRED) {
    const blocked = { blockedReason: reason, blockedAt: timestamp(now), loop: [] };
    await moveAll(tx, crewtabFor('crewtab'), 'block', tasks, blocked);
    const ids = listIds(tasks.map(({ id }) => id));
    tx.notify(alertNotice(`${ids} wait on ${cancelled}, which was cancelled. Unblock or cancel each`));
    return;
  }
  for (const task of tasks) {
    const help = `go on without it (crewtab unblock ${task.id}), or cancel this too`;
    const refer = whoHas(tx, task) === 'owner' ? null : ({ holder: 'manager', text: reason } as const);
    await escalate(tx, crewtabFor(task.agent), task, { reason, help, now, refer });
  }
}
