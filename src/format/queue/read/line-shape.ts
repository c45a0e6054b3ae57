// Reduces a line to what decides its place in the markdown. Tasks of one shape then cost one parse between them,
// and no line is long or deep enough to stall remark.
import { readHeading } from './heading.ts';
import { LIMITS } from './parsed-queue.ts';

const BULLET = String.raw`(?:[-*+]|\d{1,9}[.)])[ \t]`;
const MARGIN = new RegExp(String.raw`^(?:[ \t>]|${BULLET}){0,${LIMITS.nesting + 1}}`);
const FIRST_BULLET = new RegExp(String.raw`^[ \t]*${BULLET}[ \t]{0,3}(?![ \t])`);
const WORDS = /^(?:[^-#`~<*_+\d]|(?:\*\*|__|`|\d+)[^\s*_`.)\d])/;
const RULE = /^[ \t]*(?:-[- \t]*|\*[* \t]*)$/;
/** These end an HTML block wherever they stand in a line. */
const HTML_ENDS = /-->|\?>|\]\]>|<\/(?:pre|script|style|textarea)>|>/gi;
/** What is nested past this column cannot change which task or field a line belongs to. */
const DEEPEST_COLUMN = 8;
const LONGEST_SHAPE = 400;

export function bulletOf(line: string): string | null {
  return FIRST_BULLET.exec(line)?.[0] ?? null;
}

export function isNestedTooDeep(line: string): boolean {
  if (line.length <= LIMITS.nesting) return false;
  const margin = MARGIN.exec(line)?.[0] ?? '';
  return margin.length > LIMITS.nesting && margin.trim() !== '' && !RULE.test(line);
}

export function shapeOf(line: string): string {
  if (RULE.test(line)) return line.slice(0, LONGEST_SHAPE);
  const margin = MARGIN.exec(line)?.[0] ?? '';
  const rest = line.slice(margin.length);
  const words = line.includes('>') ? `x${[...new Set(line.match(HTML_ENDS))].join(' ')}` : 'x';
  if (margin.length > DEEPEST_COLUMN && line.trim() !== '') return margin.slice(0, DEEPEST_COLUMN) + words;
  if (rest.startsWith('#') && readHeading(rest) !== null) return `${margin}# ${words}`;
  // Of an item's number, only its width matters, and whether it is 1.
  if (WORDS.test(rest)) return margin.replace(/[3-9]/g, '2') + words;
  const kept = line.slice(0, LONGEST_SHAPE);
  return line.trimEnd().length > LONGEST_SHAPE ? kept + words : kept;
}
