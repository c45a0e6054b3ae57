// What differs between two trees, file by file. Everything that judges or shows a change starts here.
import { differencesBetween, type Git } from './project-git.ts';

/** Two trees or commits of one repository. */
export interface TwoTrees {
  git: Git;
  from: string;
  to: string;
}

export interface Entry {
  kind: 'file' | 'program' | 'link' | 'repository';
  object: string;
  bytes: number;
}

export interface ChangedFile {
  /** From the repository's top. */
  path: string;
  /** Null if it is new. */
  before: Entry | null;
  /** Null if it is deleted. */
  after: Entry | null;
}

const KINDS: Record<string, Entry['kind']> = { 100755: 'program', 120000: 'link', 160000: 'repository' };

/** A rename counts at both ends. No file's content is read, so this is quick whatever they hold. */
export async function changedFiles({ git, from, to }: TwoTrees): Promise<ChangedFile[]> {
  const about = [from, to];
  const rows = await differencesBetween(git, from, to);
  if (rows.length === 0) return [];
  const input = rows.map(({ objects }) => `${objects.join('\n')}\n`).join('');
  const sizes = (await git.run(['cat-file', '--batch-check=%(objectsize)'], { input, about })).split('\n');
  const entry = (mode: string, object: string, size: string = ''): Entry | null =>
    Number(mode) === 0 ? null : { kind: KINDS[mode] ?? 'file', object, bytes: /^\d+$/.test(size) ? Number(size) : 0 };
  return rows.map(({ path, modes, objects }, at) => ({
    path,
    before: entry(modes[0], objects[0], sizes[2 * at]),
    after: entry(modes[1], objects[1], sizes[2 * at + 1]),
  }));
}

/** The paths whose content, before or after, is not text. */
export async function binaryPaths({ git, from, to }: TwoTrees): Promise<Set<string>> {
  const rows = await git.list(['diff-tree', '-r', '-z', '--no-renames', '--numstat', from, to]);
  return new Set(rows.filter((row) => row.startsWith('-\t-\t')).map((row) => row.slice(4)));
}

export interface Diffstat {
  files: number;
  /** Lines. A binary file has none. */
  added: number;
  removed: number;
}

export async function diffstat({ git, from, to }: TwoTrees): Promise<Diffstat> {
  const text = await git.run(['diff-tree', '-r', '-M', '--numstat', '--ignore-submodules=none', from, to]);
  const rows = text
    .split('\n')
    .filter(Boolean)
    .map((row) => row.split('\t'));
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { files: rows.length, added: sum(0), removed: sum(1) };
}
