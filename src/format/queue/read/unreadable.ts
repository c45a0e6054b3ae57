// Reasons not to trust a file as a whole. They are found without parsing it.
import { LIMITS } from './parsed-queue.ts';

export interface Unreadable {
  line: number;
  cause: string;
  help: string[];
}

const ARCHIVE = 'Move finished tasks out of it by hand, and from then on run: crewtab archive';

const SIGNS: [RegExp, string, string][] = [
  [/\0/, 'the file holds NUL bytes', 'It is half written, or in UTF-16. Save it again as UTF-8'],
  [
    // Looking behind only after the marks are found makes the search many times quicker.
    /(?:<{7}|>{7}(?= \S))(?<=(?:^\uFEFF?|[\r\n]).{7})(?: |(?![^\r\n]))/,
    'the file holds the conflict markers of a git merge',
    'Keep the right lines and delete the markers. Indent a marker that is only quoted',
  ],
];

/** Counts no further than the limit. */
function countLines(text: string): number {
  const ending = /\r\n?|\n/g;
  let count = 1;
  while (count <= LIMITS.queueLines && ending.test(text)) count++;
  return count;
}

export function findUnreadable(text: string): Unreadable | null {
  if (text.length > LIMITS.queueCharacters) {
    return { line: 1, cause: `the file is past the limit of ${LIMITS.queueCharacters} characters`, help: [ARCHIVE] };
  }
  if (text.length >= LIMITS.queueLines && countLines(text) > LIMITS.queueLines) {
    return { line: 1, cause: `the file is past the limit of ${LIMITS.queueLines} lines`, help: [ARCHIVE] };
  }
  for (const [sign, cause, help] of SIGNS) {
    const at = text.search(sign);
    if (at >= 0) return { line: countLines(text.slice(0, at)), cause, help: [help] };
  }
  return null;
}
