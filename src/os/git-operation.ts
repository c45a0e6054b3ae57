import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText } from './files.ts';
import { tryGit } from './git.ts';

/** With reftable, git locks this one file to write any ref, and `refs/heads` is no folder. */
export const REFTABLE: string = 'reftable/tables.list';

/** The git folder that all worktrees share, from that of any one. */
export function commonDirOf(gitDir: string): string {
  return resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '');
}

/** A branch's commit with no process, where its ref is a plain file, as it is after each commit. Otherwise null. */
export function plainTip(gitDir: string, branch: string): string | null {
  const file = join(gitDir, 'refs/heads', branch);
  const tip = existsSync(file) && statSync(file).isFile() ? readText(file)?.trim() : null;
  return tip && /^[0-9a-f]{40,64}$/.test(tip) ? tip : null;
}

const SIGNS: Record<string, string> = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick',
};

/** The git command that a person has begun there and not finished, if any. */
export async function operationIn(gitDir: string): Promise<string | null> {
  // With reftable, a cherry-pick or a revert has no file but its message.
  const hasMessage = existsSync(join(gitDir, 'MERGE_MSG'));
  for (const [sign, operation] of Object.entries(SIGNS)) {
    if (existsSync(join(gitDir, sign))) return operation;
    const args = [`--git-dir=${gitDir}`, 'rev-parse', '--verify', '--quiet', sign];
    if (hasMessage && sign.endsWith('_HEAD') && (await tryGit(gitDir, args)).code === 0) return operation;
  }
  return null;
}
