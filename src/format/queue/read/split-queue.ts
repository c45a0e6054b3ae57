// Cuts a queue into blocks, and reads only those that the cache has not seen.
import { hash } from 'node:crypto';
import { readHeading } from './heading.ts';
import { linesWithEndings, splitLines } from './lines.ts';
import { outline } from './outline.ts';
import { type Block, type BlockCache, type Cuts, FORMAT } from './parsed-queue.ts';
import { readBlock } from './read-block.ts';

export interface Part {
  source: string;
  /** Of its first line, from 1. */
  line: number;
  block: Block;
}

export interface SplitQueue {
  bom: string;
  /** The first is the text above the first task, which may be empty. */
  parts: Part[];
  /** The cache entries that this text uses. */
  keys: Set<string>;
}

const HASH_LINE = /#(?<![^\r\n]#)[^\r\n]*/g;
/** Without a fence, HTML or an indented heading, nothing can hide the next task or add one. */
const MAY_SURPRISE = /```|~~~|[<#](?<=(?<![^\r\n])(?: {0,3}<| {1,3}#))/;

function keyOf(kind: string, text: string): string {
  return hash('sha1', `${FORMAT} ${kind}\n${text}`, 'base64url');
}

function findCuts(piece: string, openedBy: string | null): Cuts {
  const lines = splitLines(piece);
  const { rows, opener } = outline(lines, openedBy);
  const offsets: number[] = [];
  let offset = 0;
  for (const [at, raw] of linesWithEndings(piece).entries()) {
    if (rows[at]?.kind === 'heading' && rows[at].depth === 0 && readHeading(lines[at] ?? '')?.task)
      offsets.push(offset);
    offset += raw.length;
  }
  return { offsets, opener };
}

/** Guesses from the spelling where tasks start, and has remark confirm each guess that could be wrong. */
function taskOffsets(text: string, cache: BlockCache, keys: Set<string>): number[] {
  const guesses = [...text.matchAll(HASH_LINE)].filter(([line]) => readHeading(line)?.task).map(({ index }) => index);
  const offsets: number[] = [];
  let opener: string | null = null;
  for (const [index, start] of [0, ...guesses].entries()) {
    const piece = text.slice(start, guesses[index]);
    if (opener === null && !MAY_SURPRISE.test(piece)) {
      if (index > 0) offsets.push(start);
      continue;
    }
    const key = keyOf(`cuts ${opener ?? ''}`, piece);
    const cached = cache.get(key);
    const cuts: Cuts = cached !== undefined && 'offsets' in cached ? cached : findCuts(piece, opener);
    cache.set(key, cuts);
    keys.add(key);
    for (const offset of cuts.offsets) offsets.push(start + offset);
    opener = cuts.opener;
  }
  return offsets;
}

export function splitQueue(whole: string, cache: BlockCache): SplitQueue {
  const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = whole.slice(bom.length);
  const keys = new Set<string>();
  const offsets = taskOffsets(text, cache, keys);
  let line = 1;
  const parts = [0, ...offsets].map((start, index) => {
    const source = text.slice(start, offsets[index]);
    const key = keyOf('block', source);
    const cached = cache.get(key);
    const block = cached !== undefined && 'findings' in cached ? cached : readBlock(source);
    cache.set(key, block);
    keys.add(key);
    const part = { source, line, block };
    line += block.lineCount;
    return part;
  });
  return { bom, parts, keys };
}

export function joinQueue(bom: string, parts: { source: string }[]): string {
  return bom + parts.map((part) => part.source).join('');
}
