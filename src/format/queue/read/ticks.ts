// A tick on a criterion is the user's own mark. It is shown, and decides nothing.
import { findFields, headingAt } from './find-fields.ts';
import { readItems } from './items.ts';
import { splitLines } from './lines.ts';
import { outline } from './outline.ts';

/** Of the task whose heading is on this line of a file, counted from 1. */
export function tickedCriteria(file: string, line: number): string[] {
  const lines = splitLines(file).slice(line - 1);
  const page = { lines, rows: outline(lines).rows };
  const heading = headingAt(page, 0);
  if (heading === null) return [];
  return findFields(page, heading.level)
    .spans.filter(({ field }) => field.key === 'criteria')
    .flatMap(({ typed }) => readItems(typed.below))
    .filter(({ marker }) => /\[x\]/i.test(marker))
    .map(({ text }) => text);
}
