import { existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readText } from '../os/files.ts';
import { realPath } from '../os/folders.ts';
import { Refusal } from '../task/problem.ts';
import { type Git, gitIn } from './project-git.ts';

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

export interface Worktree {
  dir: string;
  gitDir: string;
  git: Git;
}

/** Both folders are named, or git would climb from a broken worktree to whichever repository lies above it. */
export function worktreeOf(dir: string, gitDir: string): Worktree {
  return { dir, gitDir, git: gitIn(dir, { GIT_DIR: gitDir, GIT_WORK_TREE: dir }) };
}

/** False for a git folder that git itself would not accept, as one is while it is being made. */
export function isWhole(gitDir: string): boolean {
  return Boolean(noteIn(gitDir, 'commondir')) && !/^0*$/.test(noteIn(gitDir, 'HEAD') ?? '');
}

/** Null unless the two links agree and the files were checked out. */
export function findWorktree(path: string): Worktree | null {
  const dir = realPath(path);
  const gitDir = gitDirOf(dir);
  if (gitDir === null || folderOf(gitDir) !== dir || !isWhole(gitDir)) return null;
  return existsSync(join(gitDir, 'index')) ? worktreeOf(dir, gitDir) : null;
}

export function requireWorktree(dir: string): Worktree {
  const worktree = findWorktree(dir);
  if (worktree !== null) return worktree;
  throw new Refusal(`${dir} has lost its link to the project's repository`, [
    "Its files are untouched, and the task's next session links them again.",
  ]);
}

/** Only for a worktree in which nothing runs. */
export function clearLocks(gitDir: string, branch: string): void {
  const own = listFolder(gitDir).filter((name) => name.endsWith('.lock'));
  for (const lock of [...own, `../../refs/heads/${branch}.lock`]) rmSync(join(gitDir, lock), { force: true });
}
