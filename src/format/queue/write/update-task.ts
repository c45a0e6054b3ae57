// Changes to a task that stays where it is.
import type { TaskChanges } from '../../../task/task.ts';
import { momentIn } from '../read/in-zone.ts';
import { normalText, oneLine } from '../read/lines.ts';
import { type BlockCache, TIME_KEYS } from '../read/parsed-queue.ts';
import { joinQueue } from '../read/split-queue.ts';
import { type Changes, type Draft, editTask, normalTime } from './edit-task.ts';
import { findTask, openQueue, requireReadable, styleOf } from './open-queue.ts';

function changeTask(text: string, id: string, changesTo: (task: Draft) => Changes, cache: BlockCache): string {
  const queue = openQueue(text, cache);
  const task = findTask(queue, id);
  const edited = editTask(task, changesTo(task), styleOf(queue));
  return requireReadable(
    joinQueue(
      queue.bom,
      queue.parts.map((part) => (part.block === task.block ? edited : part)),
    ),
  );
}

/** Null, an empty text or list, and a count of 0 remove a field. A value that is already there changes no byte. */
export function updateTask(
  text: string,
  id: string,
  changes: TaskChanges,
  cache: BlockCache = new Map(),
  { timezone }: { timezone?: string } = { timezone: 'UTC' },
): string {
  const changesTo = ({ content: { fields } }: Draft): Changes => {
    const wanted = { ...changes, comments: undefined };
    for (const key of TIME_KEYS) {
      const isZoneless = fields[key]?.endsWith('Z') === false;
      if (isZoneless && wanted[key] === momentIn(`${fields[key]}Z`, timezone)) wanted[key] = undefined;
    }
    return wanted;
  };
  return changeTask(text, id, changesTo, cache);
}

export function addComment(
  text: string,
  id: string,
  comment: { at: string; by: string; text: string },
  cache: BlockCache = new Map(),
): string {
  const added = { at: normalTime(comment.at), by: oneLine(comment.by), text: normalText(comment.text) };
  return changeTask(text, id, ({ content }) => ({ comments: [...content.comments, added] }), cache);
}
