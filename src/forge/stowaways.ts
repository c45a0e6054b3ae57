// What should not ride along with a change, whoever approves it.
import { posix } from 'node:path';
import { type Excess, excessOf } from '../task/work-limits.ts';
import type { ChangedFile, TwoTrees } from './changed-files.ts';

/** A file that was only moved adds nothing, and one that was edited adds what it grew by. */
export function excessIn(files: ChangedFile[]): Excess | null {
  const known = new Set(files.map(({ before }) => before?.object));
  const added = files.flatMap(({ path, before, after }) =>
    after === null || known.has(after.object)
      ? []
      : [{ path, bytes: Math.max(0, after.bytes - (before?.bytes ?? 0)), isNew: before === null }],
  );
  return excessOf(added);
}

/** Links to what is no part of the project: whatever follows one would read, or publish, the owner's own files. */
export async function strayLinks({ git }: TwoTrees, files: ChangedFile[]): Promise<string[]> {
  const stray: string[] = [];
  for (const { path, after } of files) {
    if (after?.kind !== 'link') continue;
    const target = await git.run(['cat-file', 'blob', after.object]);
    const resolved = posix.join(posix.dirname(path), target);
    const isPrivate = /(?:^|\/)(?:\.\.|\.git)(?:\/|$)|(?:^|\/)\.env(?:\.local)?$/i.test(resolved);
    if (posix.isAbsolute(target) || isPrivate) stray.push(path);
  }
  return stray;
}

/** Git stores only the name of a nested repository's commit, so unless it is a submodule nobody can get its files. */
export async function nestedRepositories({ git, to }: TwoTrees, files: ChangedFile[]): Promise<string[]> {
  const added = files.filter(({ before, after }) => after?.kind === 'repository' && before?.kind !== 'repository');
  if (added.length === 0) return [];
  const { stdout } = await git.attempt(['config', '-z', `--blob=${to}:.gitmodules`, '--get-regexp', '\\.path$']);
  const submodules = stdout.split('\0').map((entry) => entry.slice(entry.indexOf('\n') + 1));
  return added.map(({ path }) => path).filter((path) => !submodules.includes(path));
}

const MARKER = '^(<{7}|>{7}) ';

/** The files that have more conflict markers than they had. */
export async function newConflictMarkers({ git, from, to }: TwoTrees): Promise<string[]> {
  const about = [from, to];
  const touched = await git.list(['diff-tree', '-r', '-z', '-M', '--name-only', `-G${MARKER}`, from, to], { about });
  const added: string[] = [];
  for (const path of touched) {
    const [before = 0, after = 0] = await Promise.all(
      [from, to].map(async (end) => {
        const { stdout } = await git.attempt(['cat-file', 'blob', `${end}:${path}`]);
        return stdout.match(new RegExp(MARKER, 'gm'))?.length ?? 0;
      }),
    );
    if (after > before) added.push(path);
  }
  return added;
}
