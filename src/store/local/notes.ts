// Notes that this machine keeps for itself in .crewtab/run. Losing one costs a repeated check or call, never work.
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import { hasCode, readText, writeAtomically } from '../../os/files.ts';
import { LOCAL, RUN } from '../files/layout.ts';

/** Keeps them from git, and from other users: checkouts and transcripts hold whatever a job could read. */
export function ignoreLocalFiles(root: string): void {
  const path = join(root, LOCAL, '.gitignore');
  try {
    if (!existsSync(path)) writeAtomically(path, '*\n');
    if (statSync(join(root, LOCAL)).mode & 0o077) chmodSync(join(root, LOCAL), 0o700);
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EROFS', 'EPERM', 'ENOSPC')) throw error;
  }
}

/** Null if the file is missing, or was left incomplete by a power cut. */
export function readJson<T>(path: string, schema: z.ZodMiniType<T>): T | null {
  try {
    return schema.safeParse(JSON.parse(readText(path) ?? 'null')).data ?? null;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

export function readNote<T>(root: string, name: string, schema: z.ZodMiniType<T>): T | null {
  return readJson(join(root, RUN, `${name}.json`), schema);
}

/** Null removes the note. */
export function writeNote(root: string, name: string, value: unknown): void {
  const path = join(root, RUN, `${name}.json`);
  if (value === null) rmSync(path, { force: true });
  else writeAtomically(path, JSON.stringify(value));
}
