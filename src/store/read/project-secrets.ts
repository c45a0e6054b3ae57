// The projects' own .env files. Finding them takes git, so the list is kept, and made anew only when it may have changed.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import { hasCode } from '../../os/files.ts';
import type { Variables } from '../../os/redact.ts';
import { readNote, writeNote } from '../local/notes.ts';

const NOTE: string = 'project-env-files';
const noteSchema = z.object({ stamp: z.string(), paths: z.array(z.string()) });

/** Changes when a file appears at the top of a project. */
const stampOf = (folders: string[]): string =>
  folders.map((folder) => `${folder} ${existsSync(folder) && statSync(folder).mtimeMs}`).join('\n');

/** By team. A supervisor still knows them if the notes are deleted while its job runs. */
const found: Map<string, string[]> = new Map();

export async function findProjectSecrets(root: string, folders: string[]): Promise<void> {
  const stamp = stampOf(folders);
  const { envFilesIn } = await import('../../forge/env-files.ts');
  const paths = (await Promise.all(folders.filter(existsSync).map(envFilesIn))).flat();
  found.set(root, paths);
  writeNote(root, NOTE, { stamp, paths });
}

/** For every write, so it starts no process unless a project is new or the files at its top have changed. */
export async function keepUpWithProjectSecrets(root: string, folders: string[]): Promise<void> {
  if ((readNote(root, NOTE, noteSchema)?.stamp ?? '') === stampOf(folders)) return;
  // A project that is out of reach, or a full disk, is reported where it matters.
  await findProjectSecrets(root, folders).catch(() => {});
}

export function projectVariables(root: string): Variables[] {
  return (readNote(root, NOTE, noteSchema)?.paths ?? found.get(root) ?? []).flatMap((path) => {
    try {
      return [parseEnv(readFileSync(path, 'utf8').trimStart())];
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EPERM')) return [];
      throw error;
    }
  });
}
