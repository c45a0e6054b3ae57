// An ID can be retyped, and a new team uses the same IDs again. A task's Work ID ties it to its own work all the same.
import type { Task } from './task.ts';

export function workIdOf(id: string, mark: string = crypto.randomUUID().slice(0, 8)): string {
  return `${id}-${mark}`;
}

/** The ID that the work's branch and folders are named for, and the mark that its commits have. */
export function readWorkId({ id, workId }: Pick<Task, 'id' | 'workId'>): { keptUnder: string; mark: string | null } {
  const [, keptUnder = id, mark = null] = /^(TASK-\d+)-(\w+)$/.exec(workId ?? '') ?? [];
  return { keptUnder, mark };
}
