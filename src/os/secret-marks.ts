// A session's commands lack the owner's environment. A mark lets them find one of its secrets without being given it.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { readText } from './files.ts';

/** Names a file of marks. */
export const MARKS_VARIABLE: string = 'CREWTAB_SECRET_MARKS';

const markSchema = z.object({ length: z.number(), sum: z.number(), hash: z.string() });
export type SecretMark = z.infer<typeof markSchema>;

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export function markOf(secret: string): SecretMark {
  const sum = secret.split('').reduce((total, unit) => total + unit.charCodeAt(0), 0);
  return { length: secret.length, sum, hash: hashOf(secret) };
}

export function readMarks(path: string | undefined): SecretMark[] {
  return z.array(markSchema).parse(JSON.parse((path && readText(path)) || '[]'));
}

/** The sum of a sliding window says where a hash is worth taking. */
export function findMarked(text: string, { length, sum, hash }: SecretMark): [start: number, end: number][] {
  const found: [number, number][] = [];
  for (let end = 1, window = 0; end <= text.length; end++) {
    window += text.charCodeAt(end - 1) - (end > length ? text.charCodeAt(end - 1 - length) : 0);
    if (window === sum && end >= length && hashOf(text.slice(end - length, end)) === hash) {
      found.push([end - length, end]);
    }
  }
  return found;
}
