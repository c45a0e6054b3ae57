// Gives tasks their IDs. Only the number in the heading changes.
import { Refusal } from '../../../task/problem.ts';
import { readTaskId, taskId, taskNumber } from '../../../task/task.ts';
import { readHeading, withNumber } from '../read/heading.ts';
import { splitLines } from '../read/lines.ts';
import type { BlockCache } from '../read/parsed-queue.ts';
import { joinQueue, type Part } from '../read/split-queue.ts';
import { openQueue } from './open-queue.ts';

export function withId({ source, line }: Part, id: string): { source: string } {
  const [old = ''] = splitLines(source);
  const parts = readHeading(old)?.task?.parts;
  const heading = parts !== undefined && readTaskId(id) === id ? withNumber(parts, taskNumber(id)) : '';
  if (readHeading(heading)?.task?.id === id) return { source: heading + source.slice(old.length) };
  throw new Refusal(`The heading on line ${line} cannot take the ID ${id}`, [
    'Example: ## TASK-12: Renew the certificate',
  ]);
}

/** The heading of each task that has no number, in order. */
export function unnumberedHeadings(text: string, cache: BlockCache = new Map()): string[] {
  const parts = openQueue(text, cache).parts.filter((part) => part.block.task?.id === null);
  return parts.map(({ source }) => splitLines(source)[0]?.trim() ?? '');
}

/** `numbers` are for those tasks, in that order. */
export function numberTasks(
  text: string,
  numbers: number[],
  cache: BlockCache = new Map(),
): { text: string; ids: string[] } {
  const { bom, parts } = openQueue(text, cache);
  const ids: string[] = [];
  const numbered = parts.map((part) => {
    const number = numbers[ids.length];
    if (part.block.task?.id !== null || number === undefined) return part;
    const id = taskId(number);
    ids.push(id);
    return withId(part, id);
  });
  return { text: joinQueue(bom, numbered), ids };
}

export function renumberTask(text: string, line: number, newId: string, cache: BlockCache = new Map()): string {
  const { bom, parts } = openQueue(text, cache);
  const meant = parts.find((part) => part.line === line && part.block.task !== null);
  if (meant === undefined)
    throw new Refusal(`No task starts on line ${line}`, ['See what to mend with: crewtab lint'], 'not-found');
  return joinQueue(
    bom,
    parts.map((part) => (part === meant ? withId(part, newId) : part)),
  );
}

/** False for a heading that a fence or a comment hides. */
export function startsTask(text: string, line: number, cache: BlockCache = new Map()): boolean {
  return openQueue(text, cache).parts.some((part) => part.line === line && part.block.task !== null);
}
