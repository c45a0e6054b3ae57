import { Refusal } from '../../task/problem.ts';
import type { BlockCache } from '../queue/read/parsed-queue.ts';
import { appendTask, pasteTasks } from '../queue/write/move-tasks.ts';
import type { PlannedTask } from './plan-import.ts';

/** Each task is written by itself, so that the queue is read once and not once for each. */
export function writeTasks(queue: string, tasks: PlannedTask[], cache: BlockCache): string {
  const blocks = tasks.map(({ id, fields, place }) => {
    try {
      return appendTask('', id, fields);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`${place}: nothing was imported. ${error.message}`) : error;
    }
  });
  return pasteTasks(queue, blocks, cache);
}
