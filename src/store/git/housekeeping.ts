// A commit may start git's housekeeping, which outlives the commit's journal. Killed, it leaves locks that stop every
// later commit, or turn housekeeping off for good.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { commonDirOf, REFTABLE } from '../../os/git-operation.ts';
import { gitRunsIn } from '../../os/process-table.ts';
import { SECOND } from '../../task/time.ts';
import { homeBranch, type Repository } from './repository.ts';

/** A program that has git built in is not seen as a git, but holds such a lock for a moment only. */
const HELD_AT_MOST: number = 5 * SECOND;

export function freeHousekeeping({ root, gitDir }: Repository): void {
  const common = commonDirOf(gitDir);
  const refs = join(common, 'refs/heads');
  const hasRefFiles = statSync(refs, { throwIfNoEntry: false })?.isDirectory();
  const locked = [
    join(gitDir, 'HEAD'),
    hasRefFiles ? join(refs, homeBranch(root) ?? '') : join(common, REFTABLE),
    ...['packed-refs', 'gc.log', 'gc.pid', 'objects/maintenance'].map((name) => join(common, name)),
  ];
  const left = locked
    .map((path) => `${path}.lock`)
    .filter((lock) => Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > HELD_AT_MOST);
  if (left.length > 0 && !gitRunsIn(root)) for (const lock of left) rmSync(lock, { force: true });
}
