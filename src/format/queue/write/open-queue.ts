// What every write starts and ends with: a queue that can be trusted, the one task meant, and the file's style.
import { Refusal } from '../../../task/problem.ts';
import { lineEnding } from '../read/lines.ts';
import { assembleQueue } from '../read/parse-queue.ts';
import type { BlockCache, ParsedQueue } from '../read/parsed-queue.ts';
import { type Part, splitQueue } from '../read/split-queue.ts';
import { findUnreadable } from '../read/unreadable.ts';
import { type Draft, layoutOf, type Style } from './edit-task.ts';
import { PLAIN_STYLE } from './write-field.ts';

export interface OpenQueue {
  bom: string;
  parts: Part[];
  parsed: ParsedQueue;
  ending: string;
}

/** Returns the text, unless it is one that must not be written to, or written. */
export function requireReadable(text: string): string {
  const unreadable = findUnreadable(text);
  if (unreadable === null) return text;
  throw new Refusal(
    `The queue was not changed: ${unreadable.cause} (line ${unreadable.line})`,
    unreadable.help,
    'conflict',
  );
}

export function openQueue(text: string, cache: BlockCache): OpenQueue {
  const { bom, parts } = splitQueue(requireReadable(text), cache);
  return { bom, parts, parsed: assembleQueue(parts, { path: '', agent: '' }), ending: lineEnding(text) };
}

export function findTask({ parts, parsed }: OpenQueue, id: string): Part & Draft {
  const lines = [...parsed.tasks, ...parsed.unusable].filter((task) => task.id === id).map((task) => task.line);
  if (lines.length === 0)
    throw new Refusal(`${id} is not in this queue`, ['See the tasks with: crewtab list'], 'not-found');
  if (lines.length > 1) {
    throw new Refusal(
      `${id} is used twice, on lines ${lines.join(' and ')}`,
      ['Mend it with: crewtab lint --fix'],
      'conflict',
    );
  }
  const part = parts.find(({ block }) => block.task?.id === id);
  const content = part?.block.task?.content;
  if (part && content && !parsed.unusable.some((task) => task.id === id)) return { ...part, content };
  const problem = parsed.problems.find(({ task, severity }) => task === id && severity === 'error');
  throw new Refusal(
    `${id} cannot be changed until line ${problem?.line} is mended: ${problem?.message}`,
    problem?.help,
  );
}

/** The last task with a field shows how this file writes them. */
export function styleOf({ parts, ending }: OpenQueue): Style {
  const model = parts.findLast(({ block }) => block.task?.statesStatus) ?? parts.at(-1);
  const spans = model?.block.task ? layoutOf(model.source).layout.spans : [];
  return { ending, label: spans.find((span) => span.label !== null)?.label ?? PLAIN_STYLE };
}
