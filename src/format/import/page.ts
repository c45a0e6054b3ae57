// Foreign markdown as lines, headings and tables.
import { Refusal } from '../../task/problem.ts';
import { isNestedTooDeep } from '../queue/read/line-shape.ts';
import { isBlank, splitLines } from '../queue/read/lines.ts';
import { outline } from '../queue/read/outline.ts';
import { LIMITS } from '../queue/read/parsed-queue.ts';

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  /** It is text, a heading or a quote, and not code or a comment. */
  prose: boolean;
  /** It starts an item of an outermost list. */
  item: boolean;
  inList: boolean;
  heading: { level: number; text: string } | null;
}

export interface Table {
  header: string[];
  rows: { cells: string[]; line: Line }[];
}

export const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+/;

/** The outline gives up on a long stretch with none of crewtab's own headings in it. */
const PIECE_LINES = 2000;

function headingOf(text: string, above: string | undefined, below = ''): Line['heading'] {
  const [, hashes, rest = ''] = /^ {0,3}(#{1,6})\s(.*)$/.exec(text) ?? [];
  if (hashes !== undefined) return { level: hashes.length, text: rest.trim().replace(/ #{1,6}$/, '') };
  const underlined = isBlank(above) && /^(?:={3,}|-{3,}) *$/.test(below) && /^[^:.|>]{1,80}$/.test(text.trim());
  return underlined ? { level: below.startsWith('=') ? 1 : 2, text: text.trim() } : null;
}

export function readPage(markdown: string): { lines: Line[]; openAt: number | null } {
  const texts = splitLines(markdown.replace(/^\uFEFF/, ''));
  const lines: Line[] = [];
  let opener: string | null = null;
  for (let end = 1; end <= texts.length; end++) {
    if (end < texts.length && !texts[end]?.startsWith('#') && end - lines.length < PIECE_LINES) continue;
    const piece = outline(texts.slice(lines.length, end), opener);
    opener = piece.opener;
    for (const { kind, depth, item } of piece.rows) {
      const at = lines.length;
      const text = texts[at] ?? '';
      const prose = kind === 'text' || kind === 'heading' || kind === 'quote';
      const heading = prose && depth === 0 ? headingOf(text, texts[at - 1], texts[at + 1]) : null;
      lines.push({ number: at + 1, text, prose, item, inList: depth > 0, heading });
    }
  }
  const hides = opener !== null && /^\s*(?:```|~~~|<!--)/.test(opener);
  return { lines, openAt: hides ? texts.lastIndexOf(opener ?? '') + 1 : null };
}

export function readClosedPage(markdown: string, name: string): Line[] {
  const { lines, openAt } = readPage(markdown);
  const deep = lines.find(({ inList, text }) => inList && isNestedTooDeep(text) && BULLET.test(text));
  if (deep !== undefined) {
    throw new Refusal(`${name}:${deep.number}: this list is nested past ${LIMITS.nesting} columns`, ['Flatten it.']);
  }
  if (openAt === null) return lines;
  throw new Refusal(`${name}:${openAt}: a code fence or comment here or above is never closed, and may hide tasks`, [
    'Close it, then import again.',
  ]);
}

function cellsOf(text: string): string[] {
  const inner = text.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

export function findTables(lines: Line[]): Table[] {
  const tables: Table[] = [];
  let table: Table | null = null;
  for (const [at, line] of lines.entries()) {
    if (!line.prose || !line.text.includes('|')) table = null;
    else if (table !== null) table.rows.push({ cells: cellsOf(line.text), line });
    else if (cellsOf(line.text).every((cell) => /^:?-+:?$/.test(cell))) {
      table = { header: cellsOf(lines[at - 1]?.text ?? ''), rows: [] };
      tables.push(table);
    }
  }
  return tables;
}

export function textOf(lines: Line[]): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trimEnd()
    .replace(/\n\n-{3,}$/, '')
    .replace(/^\n+/, '');
}
