// What a repository's git folder says of its checkouts, read without git.
import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readText } from '../os/files.ts';
import { realPath } from '../os/folders.ts';

export function noteIn(gitDir: string, name: string): string | null {
  return readText(join(gitDir, name))?.trim() ?? null;
}

export function worktreeGitDirs(common: string): string[] {
  return listFolder(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name));
}

/** The git folder that this worktree names. */
export function gitDirOf(dir: string): string | null {
  if (!statSync(join(dir, '.git'), { throwIfNoEntry: false })?.isFile()) return null;
  const named = /^gitdir: (.+)/.exec(noteIn(dir, '.git') ?? '')?.[1];
  return named === undefined ? null : realPath(resolve(dir, named));
}

/** The worktree that this git folder names. */
export function folderOf(gitDir: string): string | null {
  const named = noteIn(gitDir, 'gitdir');
  return named ? realPath(dirname(resolve(gitDir, named))) : null;
}
