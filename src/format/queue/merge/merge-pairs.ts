// Decides which task in one version of a queue is which in another.
import { readHeading } from '../read/heading.ts';
import { splitLines } from '../read/lines.ts';
import type { BlockTask } from '../read/parsed-queue.ts';
import { joinQueue, type Part } from '../read/split-queue.ts';
import { withId } from '../write/number-tasks.ts';

export function keyOf(task: BlockTask): string {
  return task.id ?? `new: ${task.title}`;
}

/** Of two tasks with one ID, the one that has kept its title in `like` is the original, and the other a copy. */
export function partsByKey(parts: Part[], like?: Map<string, Part>): Map<string, Part> {
  const found = new Map<string, Part>();
  for (const part of parts) {
    const { task } = part.block;
    if (task === null) continue;
    const key = keyOf(task);
    const title = like?.get(key)?.block.task?.title;
    const rival = found.get(key)?.block.task;
    if (!rival || (task.title === title && rival.title !== title)) found.set(key, part);
  }
  return found;
}

/** An editor that was left open still has `## TASK: title` after the task has been given its ID. */
export function numberLike(parts: Part[], ours: Part[], taken: Set<string>): string {
  const free = ours.flatMap(({ block: { task } }) =>
    task?.id && !taken.has(task.id) ? [{ id: task.id, title: task.title }] : [],
  );
  const numbered = parts.map((part) => {
    const { task } = part.block;
    const at = task?.id === null ? free.findIndex(({ title }) => title === task.title) : -1;
    const [match] = at < 0 ? [] : free.splice(at, 1);
    return match === undefined ? part : withId(part, match.id);
  });
  return joinQueue('', numbered);
}

/** For two tasks that were added with one ID. */
export function isSameTask(ours: Part, theirs: Part): boolean {
  const [our, their] = [ours, theirs].map(({ block }) => block.task?.content?.fields);
  if (our?.createdAt && their?.createdAt && our.createdAt !== their.createdAt) return false;
  return ours.block.task?.title === theirs.block.task?.title;
}

/** The task as `## TASK: title`, which gets a free ID at the next write. */
export function withoutId(source: string): string {
  const [line = ''] = splitLines(source);
  const heading = readHeading(line);
  if (!heading?.task) return source;
  const { before, separator, title, after } = heading.task.parts;
  const closing = /^[*_~`\]]*/.exec(separator.replace(/^:/, ''))?.[0] ?? '';
  return `${heading.level === 1 ? '#' : ''}${before}TASK${closing}: ${title}${after}${source.slice(line.length)}`;
}
