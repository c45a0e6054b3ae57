import { type Merge, readMerges } from '../../store/history/merges.ts';
import type { View } from '../../store/read/view.ts';
import { partsOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';

/** What a goal's parts have merged and nobody has reverted, newest first. */
export async function mergesOfParts({ team, board }: View, goal: Task): Promise<Merge[]> {
  const parts = new Set(partsOf(goal, board.tasks));
  if (parts.size === 0) return [];
  return (await readMerges(team.root)).filter(({ task, reverted }) => parts.has(task) && !reverted);
}
