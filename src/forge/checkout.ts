// The user's own checkout of the project's branch: what a fast-forward would run into, and how to take half of one back.
import { existsSync, lstatSync, readFileSync, rmdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode, listFolder } from '../os/files.ts';
import { type Git, gitIn, nulSeparated } from './project-git.ts';

interface Change {
  path: string;
  /** git's letter: A is added, D deleted. */
  status: string;
  mode: string;
  object: string;
  was: string;
}

async function changesBetween(git: Git, base: string, candidate: string): Promise<Change[]> {
  const raw = await git.run(['diff-tree', '-r', '-z', '--no-renames', base, candidate]);
  return [...raw.matchAll(/:\d+ (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, mode = '', was = '', object = '', status = '', path = '']) => ({ path, status, mode, object, was }),
  );
}

async function uncommittedPaths(git: Git): Promise<Set<string>> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=all'];
  return new Set((await git.list(['status', ...flags])).map((entry) => entry.slice(3)));
}

function entryAt(folder: string, path: string): Stats | null {
  try {
    return lstatSync(join(folder, path));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

function withFolders(path: string): string[] {
  return path === '.' ? [] : [path, ...withFolders(dirname(path))];
}

/** The user's files, be they changed, staged, untracked or ignored, that going from `base` to `candidate` would touch. */
export async function collisions(folder: string, base: string, candidate: string): Promise<string[]> {
  const git = gitIn(folder);
  const [changes, uncommitted] = await Promise.all([changesBetween(git, base, candidate), uncommittedPaths(git)]);
  // In lower case, because on macOS a file that is renamed only in case is found under its new name already.
  const leaving = new Set(changes.filter(({ status }) => status === 'D').map(({ path }) => path.toLowerCase()));
  const inTheWay = (path: string): boolean =>
    entryAt(folder, path)?.isDirectory() === false && !leaving.has(path.toLowerCase());
  const found = changes.flatMap(({ path, status }) => {
    if (uncommitted.has(path)) return [path];
    return status === 'A' ? withFolders(path).filter(inTheWay) : [];
  });
  return [...new Set(found)];
}

/**
 * A submodule that stayed at its old commit would be rewound by the user's next `git commit -a`. One that they have
 * moved themselves stays, and so does one whose new commit they lack or whose edits are in the way.
 */
export async function followSubmodules(folder: string, base: string, candidate: string): Promise<void> {
  if (!existsSync(join(folder, '.gitmodules'))) return;
  for (const { path, mode, was, object } of await changesBetween(gitIn(folder), base, candidate)) {
    if (mode !== '160000' || !existsSync(join(folder, path, '.git'))) continue;
    const git = gitIn(join(folder, path));
    if ((await git.attempt(['rev-parse', 'HEAD'])).stdout.trim() !== was) continue;
    const { code } = await git.attempt(['checkout', '--quiet', '--detach', '--no-overwrite-ignore', object]);
    if (code === 0) await followSubmodules(join(folder, path), was, object);
  }
}

/** A write that is killed stops at the end of a page. */
async function isCutShort(git: Git, folder: string, { path, object }: Change): Promise<boolean> {
  const entry = entryAt(folder, path);
  if (!entry?.isFile() || entry.size % 4096 !== 0) return false;
  const { stdout } = await git.attempt(['cat-file', 'blob', object]);
  return stdout.startsWith(readFileSync(join(folder, path), 'utf8').replace(/\uFFFD$/, ''));
}

/** The paths whose file is not the one that the change brings. git compares, so that its filters apply. */
async function differing(git: Git, index: string, changes: Change[]): Promise<Set<string>> {
  const env = { GIT_INDEX_FILE: index };
  const input = nulSeparated(changes.map(({ mode, object, path }) => `${mode} ${object}\t${path}`));
  for (const path of [index, `${index}.lock`]) rmSync(path, { force: true });
  await git.run(['update-index', '-z', '--index-info'], { env, input });
  await git.attempt(['update-index', '-q', '--refresh'], { env });
  const paths = await git.list(['diff-files', '-z', '--name-only'], { env });
  rmSync(index, { force: true });
  return new Set(paths);
}

/** Puts back what an unfinished fast-forward wrote. A file that holds anything else is the user's, and stays. */
export async function undoFastForward(folder: string, base: string, candidate: string, index: string): Promise<void> {
  const git = gitIn(folder);
  const [changes, uncommitted] = await Promise.all([changesBetween(git, base, candidate), uncommittedPaths(git)]);
  const different = await differing(git, index, changes);
  const ours: string[] = [];
  for (const change of changes) {
    const { path, status } = change;
    const isFile = entryAt(folder, path)?.isDirectory() === false;
    if (!uncommitted.has(path) && !(status === 'A' && isFile)) continue;
    const isTheirs = isFile && (status === 'D' || (different.has(path) && !(await isCutShort(git, folder, change))));
    if (!isTheirs) ours.push(path);
  }
  if (ours.length === 0) return;
  const input = nulSeparated(ours);
  await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', 'HEAD'], { input });
  for (const path of ours.filter((each) => entryAt(folder, each)?.isDirectory() === false)) {
    rmSync(join(folder, path));
    for (const parent of withFolders(dirname(path))) {
      if (listFolder(join(folder, parent)).length === 0) rmdirSync(join(folder, parent));
    }
  }
  // It fails for the paths that HEAD does not have, and goes on with the rest.
  await git.attempt(['checkout-index', '--quiet', '--index', '-z', '--stdin'], { input });
}
