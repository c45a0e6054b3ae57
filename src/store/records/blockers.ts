// Who has each blocked task in hand.
import type { Blocker } from '../../schedule/blockers.ts';
import type { Task } from '../../task/task.ts';
import { hashOf } from '../files/cache.ts';
import type { View } from '../read/view.ts';
import { BLOCKERS } from './coordination.ts';
import { readRecords } from './records.ts';

const HOLDERS: Blocker['with'][] = ['owner', 'both', 'manager'];

export const blockOf = (task: Task): string => hashOf(`${task.blockedAt} ${task.blockedReason}`).slice(0, 8);
export const isCurrent = (row: Blocker, task: Task): boolean =>
  task.status === 'blocked' && row.block === blockOf(task);

/** Null if the block is on no record. */
export function holderIn(rows: Blocker[], task: Task): Blocker['with'] | null {
  // A merge of two clones can leave a task several rows.
  const own = rows.filter((row) => row.task === task.id && isCurrent(row, task));
  return HOLDERS.find((holder) => own.some((row) => row.with === holder)) ?? null;
}

export function whoHas({ files }: View, task: Task): Blocker['with'] | null {
  return holderIn(readRecords(files, BLOCKERS), task);
}
