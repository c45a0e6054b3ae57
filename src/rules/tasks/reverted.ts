import { queuePath } from '../../store/files/layout.ts';
import { REVERTED_TRAILER } from '../../store/git/trailers.ts';
import { anyTask, liveTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { note } from '../memory/notes.ts';
import { move, UNCHECKED } from './move.ts';
import { recordFeedback } from './send-back.ts';

/** When a revert completes, the task that it undid is complete no longer. Returns that task. */
export async function blockReverted(tx: Transaction, revert: Task, now: number): Promise<Task | null> {
  const { reverts: id, description: reason } = revert;
  if (id === null) return null;
  tx.addTrailer(REVERTED_TRAILER, id);
  if (tx.board.statusOf(id) !== 'completed' || tx.board.faulty.has(id)) return null;
  const { agent, path } = await anyTask(tx, id);
  if (path !== queuePath(agent)) await tx.move([id], path, queuePath(agent));
  const headline = `Reverted in ${revert.id}: ${oneLine(reason, 600)}`;
  recordFeedback(tx, id, { headline, detail: reason, now });
  note(tx, agent, { section: 'Mistakes', text: `${id}, reverted: ${oneLine(reason, 600)}`, now });
  return move(tx, crewtabFor(agent), 'revert', liveTask(tx, id), {
    ...UNCHECKED,
    completedAt: null,
    pullRequest: null,
    returned: headline,
    blockedReason: headline,
    blockedAt: timestamp(now),
  });
}
