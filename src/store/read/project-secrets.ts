// The projects' own .env files. Finding them takes git, so it is done when a job starts, and every write reads the list.
import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import { hasCode } from '../../os/files.ts';
import type { Variables } from '../../os/redact.ts';
import { readNote, writeNote } from '../local/notes.ts';

const NOTE: string = 'project-env-files';

/** By team. A supervisor still knows them if the notes are deleted while its job runs. */
const found: Map<string, string[]> = new Map();

export async function findProjectSecrets(root: string, folders: string[]): Promise<void> {
  const { envFilesIn } = await import('../../forge/env-files.ts');
  const paths = (await Promise.all(folders.map(envFilesIn))).flat();
  found.set(root, paths);
  writeNote(root, NOTE, paths.length > 0 ? paths : null);
}

export function projectVariables(root: string): Variables[] {
  return (readNote(root, NOTE, z.array(z.string())) ?? found.get(root) ?? []).flatMap((path) => {
    try {
      return [parseEnv(readFileSync(path, 'utf8').trimStart())];
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EPERM')) return [];
      throw error;
    }
  });
}
