// Asks remark what each line of a queue is: a heading, text, part of a list, code or HTML.
import type { Nodes } from 'mdast';
import { blockParser } from '../../block-parser.ts';
import { readHeading } from './heading.ts';
import { bulletOf, shapeOf } from './line-shape.ts';
import { LIMITS } from './parsed-queue.ts';

export interface Row {
  kind: 'blank' | 'text' | 'heading' | 'rule' | 'quote' | 'fence' | 'code' | 'html' | 'excess';
  /** How many lists it is in. */
  depth: number;
  /** It starts an item of an outermost list. */
  item: boolean;
  /** It is the first line of its paragraph, fence or other leaf. */
  first: boolean;
}

export interface Outline {
  rows: Row[];
  /** The line that opened a fence or HTML block which would swallow a heading on the next line. */
  opener: string | null;
}

export const BLANK_ROW: Row = { kind: 'blank', depth: 0, item: false, first: false };

const EXCESS_ROW: Row = { ...BLANK_ROW, kind: 'excess' };

const KINDS: Partial<Record<Nodes['type'], Row['kind']>> = {
  paragraph: 'text',
  heading: 'heading',
  thematicBreak: 'rule',
  blockquote: 'quote',
  code: 'code',
  html: 'html',
  yaml: 'fence',
};

const PLAIN_SHAPE = /^ *(?:(?:[-*+]|\d+[.)]) )?x$/;

const parser = blockParser();

function markRows(node: Nodes, depth: number, lines: string[], rows: Row[]): void {
  const start = (node.position?.start.line ?? 1) - 1;
  const end = node.position?.end.line ?? 0;
  const kind = KINDS[node.type];
  if (kind !== undefined) {
    const fenced =
      kind === 'code' && /^(?:```|~~~)/.test(lines[start]?.slice((node.position?.start.column ?? 1) - 1) ?? '');
    for (let at = start; at < end; at++) {
      const lazy = kind === 'quote' && !lines[at]?.includes('>');
      rows[at] = { kind: fenced ? 'fence' : lazy ? 'text' : kind, depth, item: false, first: at === start };
    }
  } else if ('children' in node) {
    const isItem = node.type === 'listItem';
    if (isItem) rows.fill({ ...BLANK_ROW, depth: depth + 1 }, start, end);
    for (const child of node.children) markRows(child, isItem ? depth + 1 : depth, lines, rows);
    if (isItem && depth === 0) rows[start] = { ...(rows[start] ?? BLANK_ROW), item: true };
  }
}

const rowsByShape = new Map<string, Row[]>();
/** Enough that the tasks of a large import, each read as it is written, are not parsed again in their queue. */
const LINES_KEPT = 150_000;
let linesKept = 0;

function parseShape(lines: string[]): Row[] {
  const shape = lines.join('\n');
  const known = rowsByShape.get(shape);
  if (known !== undefined) return known;
  const rows = lines.map(() => BLANK_ROW);
  markRows(parser.parse(shape), 0, lines, rows);
  if (linesKept >= LINES_KEPT) rowsByShape.clear();
  linesKept = rows.length + (rowsByShape.size === 0 ? 0 : linesKept);
  rowsByShape.set(shape, rows);
  return rows;
}

/** In a run of plain lines of one shape, such as a list's items, the third and later ones are what the second is. */
function parseShapes(shapes: string[]): Row[] {
  const kept: string[] = [];
  const places = shapes.map((shape, at) => {
    const repeats = shape === shapes[at - 1] && shape === shapes[at - 2] && PLAIN_SHAPE.test(shape);
    return repeats ? kept.length - 1 : kept.push(shape) - 1;
  });
  const rows = parseShape(kept);
  return places.map((place) => rows[place] ?? BLANK_ROW);
}

function outlinePiece(piece: string[], above: string | null): Outline {
  const before = above === null ? [] : [above];
  // A heading at the end shows whether the next task's heading would be one.
  const lines = [...before, ...piece, '# x'];
  const rows = parseShapes(lines.map(shapeOf));
  const swallowed = rows.at(-1)?.kind !== 'heading';
  return {
    rows: rows.slice(before.length, -1),
    opener: swallowed ? (lines[rows.findLastIndex((row) => row.first)] ?? null) : null,
  };
}

const PIECE_LINES = 100;

/**
 * remark is slower than linear on long input, so it gets a task at a time, and a long task in pieces.
 * Each piece comes after the line that opened the fence, HTML block or list item in which it starts.
 */
export function outline(lines: string[], openedBy: string | null = null): Outline {
  const rows: Row[] = [];
  let opener = openedBy;
  let item: string | null = null;
  let taskStart = 0;
  for (let at = 1; at <= lines.length; at++) {
    const line = lines[at];
    const taskEnds = line === undefined || (line.startsWith('#') && Boolean(readHeading(line)?.task));
    const start = rows.length;
    if (!taskEnds && (at - start < PIECE_LINES || bulletOf(line) === null)) continue;
    const limit = Math.max(start, Math.min(at, taskStart + LIMITS.taskLines));
    const piece: Outline =
      limit > start ? outlinePiece(lines.slice(start, limit), opener ?? item) : { rows: [], opener };
    for (const [offset, row] of piece.rows.entries()) {
      if (row.item) item = `${bulletOf(lines[start + offset] ?? '') ?? '- '}x`;
      else if (row.depth === 0 && row.kind !== 'blank') item = null;
      rows.push(row);
    }
    while (rows.length < at) rows.push(EXCESS_ROW);
    opener = limit < at ? null : piece.opener;
    if (taskEnds) [taskStart, item] = [at, null];
  }
  return { rows, opener };
}
