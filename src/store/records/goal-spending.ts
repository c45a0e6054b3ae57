import { type Spending, total } from '../../schedule/spending.ts';
import { partsOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';
import { DAY } from '../../task/time.ts';
import type { View } from '../read/view.ts';
import { readSpending } from './records.ts';

/** Every session on the goal and on its parts. */
export function callsFor({ files, board }: View, goal: Task): Spending[] {
  const own = new Set([goal.id, ...partsOf(goal, board.tasks)]);
  const began = goal.createdAt ?? goal.startedAt;
  if (began === null && goal.parts.length === 0) return [];
  return readSpending(files, began === null ? 0 : Date.parse(began) - DAY).filter(({ task }) => own.has(task));
}

/** As the caps count it. */
export const spentOn = (view: View, goal: Task): number => total(callsFor(view, goal).map((call) => call.countedUsd));
