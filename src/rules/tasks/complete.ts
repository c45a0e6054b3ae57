import { listIds } from '../../store/git/commit-message.ts';
import { liveTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../../task/actor.ts';
import { isReleased } from '../../task/dependencies.ts';
import { alertNotice, unblockNotice } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { logSession } from '../memory/notes.ts';
import { createFollowUps, noNextRun } from './follow-ups.ts';
import { move, release, UNBLOCKED } from './move.ts';
import { owesNextRun } from './next-run.ts';
import { blockReverted } from './reverted.ts';

export interface Completion {
  actor: Actor;
  now: number;
  body: string | null;
  /** The owner passed over the checks or the review. */
  overridden?: boolean;
}

/** Completes a task and does all that follows from it, in one commit. */
export async function complete(
  tx: Transaction,
  task: Task,
  { actor, now, body, overridden }: Completion,
): Promise<Task> {
  const closed = {
    ...UNBLOCKED,
    completedAt: timestamp(now),
    claimedBy: null,
    waiting: null,
    returned: null,
    proposedAt: null,
    strikes: 0,
    ...(task.status === 'in-review' && { notBefore: null }),
  };
  const way = ({ owner: 'close', agent: 'conclude', crewtab: 'complete' } as const)[actor.kind];
  await move(tx, actor, way, task, closed);

  const freed = tx.board.tasks.filter(
    (other) =>
      other.dependsOn.includes(task.id) && !tx.board.faulty.has(other.id) && isReleased(other, tx.board.statusOf),
  );
  for (const other of freed) {
    if (other.status === 'blocked') await release(tx, crewtabFor(other.agent), other);
    tx.addTrailer('Task', other.id);
    tx.notify(unblockNotice(other, task));
  }
  const reverted = await blockReverted(tx, task, now);
  logSession(tx, task, 'completed', now);
  const followUps = await createFollowUps(tx, liveTask(tx, task.id), { withChains: true, repeats: true, now });
  if (owesNextRun(tx, liveTask(tx, task.id))) tx.notify(alertNotice(noNextRun(task)));
  const unblocks = freed.length > 0 ? `, unblocks ${listIds(freed.map(({ id }) => id))}` : '';
  const after =
    (reverted ? `, reverts ${reverted.id}` : '') +
    unblocks +
    (followUps.length > 0 ? `, adds ${listIds(followUps)}` : '');
  await tx.commit({ actor, task: task.id, what: overridden ? 'completed by override' : 'completed', after, body });
  return liveTask(tx, task.id);
}
