// An ID can be retyped, and a new team uses the same IDs again. A task's Work ID ties it to its own work all the same.
import { type Task, taskId, taskNumber } from './task.ts';

/** With the ID's number alone, so that a find-and-replace of the ID leaves it as it is. */
export function workIdOf(id: string, mark: string = crypto.randomUUID().slice(0, 8)): string {
  return `${taskNumber(id)}-${mark}`;
}

/** The ID that the work's branch and folders are named for, and the mark that its commits have. */
export function readWorkId({ id, workId }: Pick<Task, 'id' | 'workId'>): { keptUnder: string; mark: string | null } {
  const [, number, mark = null] = /^(\d+)-(\w+)$/.exec(workId ?? '') ?? [];
  return { keptUnder: number === undefined ? id : taskId(Number(number)), mark };
}
