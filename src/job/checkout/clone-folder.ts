// A checkout's own `.git`, which is the agent's to use. crewtab writes and reads it as plain files, and runs no git
// with it. It is not made by `git clone`, which would copy the owner's branches, and all objects of a shallow clone.
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gitDirOf } from '../../forge/git-folders.ts';
import { readText, writeAtomically } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { type Config, layOutGitFolder, type Store, type Tracker } from './tracker.ts';

export interface CloneContents {
  /** A commit, or the name of a branch in `branches`. */
  head: string;
  branches: Record<string, string>;
  /** Lines of `OBJECT REF`, for the store's tags and the like. */
  refs: string;
  config: Config;
}

const isFile = (path: string): boolean => existsSync(path) && lstatSync(path).isFile();
const isFolder = (path: string): boolean => existsSync(path) && lstatSync(path).isDirectory();
const plainText = (path: string): string => (isFile(path) ? (readText(path)?.trim() ?? '') : '');

/** Null if `dir` is no repository. */
export function cloneFolderOf(dir: string): string | null {
  return isFolder(join(dir, '.git')) ? join(dir, '.git') : isFolder(dir) ? gitDirOf(dir) : null;
}

/** Each ref's object, by the ref's name, and HEAD's. */
export function readRefs(folder: string): Map<string, string> {
  const packed = [...plainText(join(folder, 'packed-refs')).matchAll(/^(\w+) (refs\/.+)$/gm)];
  const refs = new Map(packed.map(([, object = '', name = '']) => [name, object]));
  const readLoose = (name: string): void => {
    const path = join(folder, name);
    if (isFolder(path)) for (const entry of readdirSync(path)) readLoose(`${name}/${entry}`);
    else refs.set(name, plainText(path));
  };
  readLoose('refs');
  const head = plainText(join(folder, 'HEAD'));
  refs.set('HEAD', refs.get(head.replace('ref: ', '')) ?? head);
  return new Map([...refs].filter(([, object]) => /^[0-9a-f]{40,64}$/.test(object)));
}

/** Plain files only, and no pointer to another repository's objects. */
export function copyHistory(from: string, to: string, names: string[]): void {
  const filter = (path: string): boolean => path !== join(from, 'objects/info') && (isFile(path) || isFolder(path));
  for (const name of names.filter((each) => filter(join(from, each)))) {
    cpSync(join(from, name), join(to, name), { recursive: true, filter });
  }
}

export const isWorktree = (dir: string): boolean => isFile(join(dir, '.git'));

/** A clone or a worktree of some repository, which a folder that a generator ran `git init` in is not. */
export function isCopyOfRepository(dir: string): boolean {
  return isWorktree(dir) || /^\[remote /m.test(plainText(join(dir, '.git/config')));
}

/** An earlier session's commits, branches, stash and worktrees stay. Its config, hooks and unfinished operations do not. */
function carryOver(old: string, fresh: string): Map<string, string> {
  if (!isFolder(old)) return new Map();
  copyHistory(old, fresh, ['objects', 'logs', 'worktrees']);
  const refs = readRefs(old);
  refs.delete('HEAD');
  return refs;
}

/** Makes the files that the tracker has checked out a clone that borrows the store's objects. */
export async function writeCloneFolder({ dir, folder }: Tracker, store: Store, contents: CloneContents): Promise<void> {
  const { head, branches, config } = contents;
  const [own, fresh, old] = [join(dir, '.git'), join(folder, 'new-clone'), join(folder, 'old-clone')];
  await Promise.all([fresh, old].map(removeFolder));
  layOutGitFolder(fresh, store, head in branches ? `ref: refs/heads/${head}` : head, config);
  const refs = carryOver(own, fresh);
  for (const [, object = '', name = ''] of contents.refs.matchAll(/^(\w+) (.+)$/gm)) refs.set(name, object);
  for (const [name, commit] of Object.entries(branches)) refs.set(`refs/heads/${name}`, commit);
  writeAtomically(join(fresh, 'packed-refs'), [...refs].map(([name, object]) => `${object} ${name}\n`).join(''));
  writeAtomically(join(fresh, 'objects/info/alternates'), `${join(store.common, 'objects')}\n`);
  for (const name of ['hooks', 'info', 'refs/heads']) mkdirSync(join(fresh, name));
  // git trusts a file's unchanged time only if the index is younger, so the copy must be no younger.
  cpSync(join(folder, 'index'), join(fresh, 'index'), { preserveTimestamps: true });
  if (existsSync(join(store.common, 'shallow'))) cpSync(join(store.common, 'shallow'), join(fresh, 'shallow'));
  if (isFolder(own)) renameSync(own, old);
  else rmSync(own, { force: true });
  renameSync(fresh, own);
  await removeFolder(old);
}

/** Changes when git in the clone has written its index. Empty if it has none. */
export function indexStamp(dir: string): string {
  const path = join(dir, '.git/index');
  if (!isFile(path)) return '';
  const { ino, mtimeMs, size } = lstatSync(path);
  return `${ino} ${mtimeMs} ${size}`;
}
