// Checks typed values against a schema, and says what is wrong in the user's words.
import type * as z from 'zod/mini';
import { nearest, respell } from './nearest.ts';
import {
  child,
  exampleAt,
  type Fault,
  isRecord,
  type Key,
  keysOf,
  nameOf,
  type Shape,
  shapeOf,
  wordsOf,
} from './shape.ts';
import { tidy } from './tidy.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text (in quotes, if it holds a colon or starts with a bracket)',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'keys with values',
  record: 'names with values',
};

function wanted(issue: Issue, shape: Shape): string {
  const words = wordsOf(shape);
  if (words.length > 0) {
    const section = keysOf(shape).length > 0 ? `; or a section with ${keysOf(shape).join(', ')}` : '';
    return `one of: ${words.join(', ')}${section}`;
  }
  if (issue.code === 'invalid_type') return KINDS[issue.expected] ?? issue.expected;
  if (issue.code === 'too_big') return `at most ${issue.maximum}`;
  if (issue.code !== 'too_small') return issue.message;
  if (issue.origin === 'array') return 'a list of at least one';
  return issue.inclusive ? `${issue.minimum} or more` : `more than ${issue.minimum}`;
}

/** Every section that knows this key, for a line that is indented too far or too little. */
function homes(key: string, shape: Shape, at: string[]): string[][] {
  const own = respell(key, keysOf(shape));
  const inner = keysOf(shape).length > 0 || shape.type !== 'object' ? keysOf(shape) : ['<name>'];
  const deeper = inner.flatMap((name) => homes(key, child(shape, name), [...at, name]));
  return own === null ? deeper : [[...at, own], ...deeper];
}

function unknownKey(root: Shape, at: Key[], key: string): Fault {
  const known = keysOf(at.reduce(child, root));
  const fault = { at: [...at, key], message: `unknown key "${key}"${at.length > 0 ? ` in ${nameOf(at)}` : ''}` };
  const home = homes(key, root, [])[0];
  if (home !== undefined) {
    const place = home.length > 1 ? `indented under ${nameOf(home.slice(0, -1))}` : 'at the top level, not indented';
    return { ...fault, help: [`It belongs ${place}.`, ...exampleAt(root, home)] };
  }
  const near = nearest(key, known);
  const advice = near === null ? `Use one of: ${known.join(', ')}` : `Did you mean "${near}"?`;
  return { ...fault, help: [advice, ...exampleAt(root, [...at, near ?? known[0] ?? ''])] };
}

function explain(issue: Issue, root: Shape, within: Key[]): Fault[] {
  const at = [...within, ...issue.path];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(root, at, key));
  // Each union is a word or else sections. For a section, the mistake is inside the one that knows its keys.
  if (issue.code === 'invalid_union' && isRecord(issue.input)) {
    const meant = issue.errors.slice(1).find((inner) => inner.every(({ code }) => code !== 'unrecognized_keys'));
    return (meant ?? issue.errors[1] ?? []).flatMap((inner) => explain(inner, root, at));
  }
  const shape = at.reduce(child, root);
  const example = exampleAt(root, at);
  if (issue.input === undefined) return [{ at, message: `${nameOf(at)} is missing`, help: example }];
  const near = typeof issue.input === 'string' ? nearest(issue.input, wordsOf(shape)) : null;
  const message = `${nameOf(at) || 'the file'} cannot be ${JSON.stringify(issue.input).slice(0, 80)}`;
  const advice = near === null ? `It must be ${wanted(issue, shape)}.` : `Did you mean "${near}"?`;
  return [{ at, message, help: [advice, ...example] }];
}

export interface Checked<Value> {
  /** Null if there is any fault. */
  data: Value | null;
  /** The input with its spelling made canonical, valid or not. */
  tidied: unknown;
  faults: Fault[];
}

export function checkValues<Value>(typed: unknown, schema: z.ZodMiniType<Value>): Checked<Value> {
  const root = shapeOf(schema);
  const { value, faults } = tidy(typed, root);
  const result = schema.safeParse(value, { reportInput: true });
  faults.push(...(result.error?.issues ?? []).flatMap((issue) => explain(issue, root, [])));
  return { data: result.success && faults.length === 0 ? result.data : null, tidied: value, faults };
}
