// The items below a label: criteria, next tasks, dependencies and comments.
import type { Comment } from '../../../task/task.ts';
import { dedent, indent, indentOf, isBlank, widthOf } from './lines.ts';
import { readDate } from './words/dates.ts';

export interface Item {
  /** Its bullet and checkbox, as typed. */
  marker: string;
  text: string;
  lines: string[];
}

const MARKER = /^([ \t]*(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$))(\[[ xX]\](?:[ \t]+|$))?/;
const CHECKBOX = /^\[[ xX]\]/;
const SIGNATURE = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) \*\*([^\n]*?)\*\*:(?: |$)/;

export function readItems(lines: string[]): Item[] {
  const groups: { marker: string; column: number; lines: string[] }[] = [];
  for (const line of lines) {
    const last = groups.at(-1);
    const [marker = '', bullet = ''] = MARKER.exec(line) ?? [];
    const continues = last?.marker && (marker === '' || indentOf(line) >= last.column);
    if (isBlank(line) || continues) last?.lines.push(line);
    else groups.push({ marker, column: widthOf(bullet), lines: [line] });
  }
  return groups
    .map(({ marker, column, lines }) => {
      const [first = '', ...rest] = lines;
      return { marker, lines, text: [first.slice(marker.length), ...dedent(rest, column)].join('\n').trim() };
    })
    .filter((item) => item.text !== '');
}

/** `like` is the marker of a neighbouring item, and `steps` how far below it this one stands. */
export function writeItem(text: string, like: string, steps: number): string[] {
  const [, typed = '- ', box] = MARKER.exec(like) ?? [];
  const bullet = typed.replace(/\d+/, (number) => String(Number(number) + steps));
  const [first = '', ...rest] = text.split('\n');
  // Text that starts like a checkbox stays text behind a real one.
  const marker = box !== undefined || CHECKBOX.test(first) ? `${bullet}[ ] ` : bullet;
  return [marker + first, ...indent(rest, widthOf(bullet))];
}

export function readComment(text: string): Comment {
  const [signature = '', at = '', by = null] = SIGNATURE.exec(text) ?? [];
  const date = readDate(at);
  return 'time' in date ? { at: date.time, by, text: text.slice(signature.length) } : { at: null, by: null, text };
}

export function writeComment({ at, by, text }: Comment): string {
  return at === null ? text : `${at} **${by}**: ${text}`.trimEnd();
}
