// Rewrites what format 1 read otherwise, so that it goes on meaning what it did.
import { readHeading, withTitle } from '../read/heading.ts';
import { editLines, type LineEdit, lineEnding } from '../read/lines.ts';
import { joinQueue, type Part, splitQueue } from '../read/split-queue.ts';
import { findUnreadable } from '../read/unreadable.ts';
import { layoutOf } from './edit-task.ts';

function editsFor({ source }: Part): LineEdit[] {
  const { page, layout } = layoutOf(source);
  const edits = layout.spans
    .filter(({ field, value }) => field.kind === 'date' && typeof value === 'string' && !value.endsWith('Z'))
    .map(({ end }) => ({
      start: end - 1,
      end,
      lines: [(page.lines[end - 1] ?? '').replace(/(?<![\s\\])[\s\\]*$/, ' UTC$&')],
    }));
  const heading = readHeading(page.lines[0] ?? '')?.task;
  // A Created At shows that the title was given to a command, as text.
  const isNewMark = heading?.mark === 'unclear' || heading?.mark === 'held';
  if (!isNewMark || !layout.spans.some(({ field }) => field.key === 'createdAt')) return edits;
  return [{ start: 0, end: 1, lines: [withTitle(heading.parts, heading.title)] }, ...edits];
}

/** A time with no zone was in UTC, and a mark in the middle of a title was part of it. */
export function keepMeaning(text: string): string {
  if (findUnreadable(text) !== null) return text;
  const { bom, parts } = splitQueue(text, new Map());
  const kept = parts.map((part) => {
    const edits = part.block.task === null ? [] : editsFor(part);
    return edits.length === 0 ? part : { source: editLines(part.source, edits, lineEnding(text)) };
  });
  return joinQueue(bom, kept);
}
