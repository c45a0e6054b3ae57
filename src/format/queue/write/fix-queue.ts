// Mends the mistakes that have one right answer.
import { editLines, splitLines } from '../read/lines.ts';
import type { BlockCache, QueuePlace } from '../read/parsed-queue.ts';
import { joinQueue, splitQueue } from '../read/split-queue.ts';
import { findUnreadable } from '../read/unreadable.ts';

/** `fixed` has a line for each change. What cannot be mended is left for `parseQueue` to report. */
export function fixQueue(
  text: string,
  place: QueuePlace,
  cache: BlockCache = new Map(),
): { text: string; fixed: string[] } {
  if (findUnreadable(text) !== null) return { text, fixed: [] };
  const { bom, parts } = splitQueue(text, cache);
  const fixed: string[] = [];
  const mendedParts = parts.map(({ source, line, block }) => {
    const edits = block.findings.flatMap(({ at, mended }) => {
      if (mended === undefined) return [];
      fixed.push(`${place.path}:${line + at}: "${splitLines(source)[at]?.trim()}" is now "${mended.trim()}"`);
      return [{ start: at, end: at + 1, lines: [mended] }];
    });
    return { source: edits.length === 0 ? source : editLines(source, edits, '\n') };
  });
  if (fixed.length === 0) return { text, fixed };
  // A mended label can bring a misspelt value to light.
  const again = fixQueue(joinQueue(bom, mendedParts), place, cache);
  return { text: again.text, fixed: [...fixed, ...again.fixed] };
}
