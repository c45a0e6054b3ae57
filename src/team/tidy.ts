// From what people type to what a schema takes. Every scalar arrives as text, so `branch: 1.10` keeps its zero.

import { respell } from './nearest.ts';
import {
  branch,
  child,
  exampleAt,
  type Fault,
  isRecord,
  type Key,
  keysOf,
  nameOf,
  type Shape,
  wordsOf,
} from './shape.ts';
import { splitList } from './split-list.ts';

/** Lists that one line of text cannot be split into, and what makes such a line more than one item. */
const UNSPLIT: Record<string, RegExp> = { checks: /\n/, setup: /\n/, watch: /\n/, command: /\s/, acp: /\s/ };
const NUMBER = /^\$?(-?(?:\d[\d_]*\.?\d*|\.\d+))$/;
const SWITCHES: Map<string, boolean> = new Map(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);

export function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'string' && /^(|~|null)$/i.test(value.trim()));
}

function tidyText(text: string, shape: Shape): unknown {
  if (shape.type === 'number' || shape.type === 'integer') {
    const digits = NUMBER.exec(text.trim())?.[1];
    return digits === undefined ? text : Number(digits.replaceAll('_', ''));
  }
  if (shape.type === 'boolean') return SWITCHES.get(text.trim().toLowerCase()) ?? text;
  if (shape.pattern?.startsWith('^[a-z]')) return text.toLowerCase();
  return respell(text, wordsOf(shape)) ?? text;
}

export function tidy(typed: unknown, root: Shape): { value: unknown; faults: Fault[] } {
  const faults: Fault[] = [];

  function section(value: Record<string, unknown>, shape: Shape, at: Key[]): unknown {
    const known = keysOf(shape);
    const seen = new Set<string>();
    const entries = Object.entries(value).flatMap(([spelling, item]) => {
      const key = respell(spelling, known) ?? spelling;
      const inner = child(shape, key);
      if (seen.has(key)) {
        faults.push({ at: [...at, spelling], message: `${nameOf([...at, key])} is set twice`, help: ['Keep one.'] });
      }
      seen.add(key);
      if (!isBlank(item)) return [[key, walk(item, inner, [...at, key])]];
      if (Array.isArray(inner.default) && inner.default.length > 0) {
        const help = ['Write [] for none, or remove the key for the default.', ...exampleAt(root, [...at, key])];
        faults.push({ at: [...at, key], message: `${nameOf([...at, key])} is empty`, help });
      }
      return known.includes(key) ? [] : [[key, {}]];
    });
    return Object.fromEntries(entries);
  }

  function walk(value: unknown, shape: Shape, at: Key[]): unknown {
    if (isRecord(value)) return section(value, branch(shape, true), at);
    if (Array.isArray(value)) return value.map((item, index) => walk(item, child(shape, index), [...at, index]));
    if (typeof value !== 'string') return value;
    if (shape.type !== 'array') return tidyText(value, shape);
    const several = UNSPLIT[String(at.at(-1))];
    if (several === undefined) return walk(splitList(value), shape, at);
    return several.test(value.trim()) ? value : [value.trim()];
  }

  return { value: walk(typed, root, []), faults };
}
