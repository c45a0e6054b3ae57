import type { BlockCache } from '../queue/read/parsed-queue.ts';
import { appendTasks } from '../queue/write/move-tasks.ts';
import type { PlannedTask } from './plan-import.ts';

export function writeTasks(queue: string, tasks: PlannedTask[], cache: BlockCache): string {
  const named = tasks.map((task) => ({ ...task, origin: `${task.place}: nothing was imported.` }));
  return appendTasks(queue, named, cache);
}
