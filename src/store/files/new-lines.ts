// What a write adds to a file, found without reading through the part of a long queue that stays.
export interface Difference {
  /** The text around the lines that differ. */
  head: string;
  tail: string;
  before: string[];
  after: string[];
}

const STRIDE: number = 4096;

/** The greatest length up to `most` for which `same(from, to)` holds all along. */
function sharedLength(most: number, same: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let stride = STRIDE; stride >= 1; stride /= 8) {
    while (length + stride <= most && same(length, length + stride)) length += stride;
  }
  return length;
}

export function differenceOf(before: string, after: string): Difference {
  const most = Math.min(before.length, after.length);
  const front = sharedLength(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  const back = sharedLength(most - front, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  const start = front === 0 ? 0 : after.lastIndexOf('\n', front - 1) + 1;
  const lineEnd = after.indexOf('\n', after.length - back);
  const tail = lineEnd < 0 ? '' : after.slice(lineEnd);
  const lines = (text: string): string[] => text.slice(start, text.length - tail.length).split('\n');
  return { head: after.slice(0, start), tail, before: lines(before), after: lines(after) };
}
