// Files change before their commit does. The journal lets the next writer undo a write whose process died between.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { endMarked } from '../../os/end-processes.ts';
import { listFolder, readText, writeAtomically } from '../../os/files.ts';
import { git, tryGit } from '../../os/git.ts';
import { REFTABLE } from '../../os/git-operation.ts';
import { gitRunsIn } from '../../os/process-table.ts';
import { Refusal } from '../../task/problem.ts';
import { RUN } from '../files/layout.ts';
import { readJson } from '../local/notes.ts';
import { type Repository, textAt } from './repository.ts';

/** In the environment of the git processes that carry out a journal's commit. */
export const WRITE_MARK: string = 'CREWTAB_WRITE';

const GIT_WAIT_MS: number = 5000;

const text = z.nullable(z.string());
const journalSchema = z.object({
  mark: z.string(),
  changes: z.array(z.object({ path: z.string(), before: text, after: text })),
  /** Every path of the commit: the changes, and files that were on disk already. */
  paths: z.array(z.string()),
});
export type Journal = z.infer<typeof journalSchema>;

const journalPath = (root: string): string => join(root, RUN, 'journal.json');

export function openJournal(root: string, journal: Journal): void {
  writeAtomically(journalPath(root), JSON.stringify(journal), { durable: true });
}

export function closeJournal(root: string): void {
  rmSync(journalPath(root), { force: true });
}

export function putFile(root: string, path: string, content: string | null): void {
  if (content === null) rmSync(join(root, path), { force: true });
  else writeAtomically(join(root, path), content, { durable: true });
}

/** A lock is ours if it is no older than our unfinished write, and no git is left to hold it. */
async function removeOwnGitLocks({ root, gitDir }: Repository, since: number): Promise<void> {
  const branch = (await tryGit(root, ['symbolic-ref', 'HEAD'])).stdout.trim();
  const names = [branch, 'packed-refs', REFTABLE, 'objects/maintenance'].flatMap((name) => [
    '--git-path',
    `${name}.lock`,
  ]);
  const shared = (await git(root, ['rev-parse', ...names])).split('\n').map((path) => resolve(root, path));
  const own = listFolder(gitDir).filter((name) => /^(index|HEAD|AUTO_MERGE|next-index-\d+)\.lock$/.test(name));
  const ours = (): string[] =>
    [...own.map((name) => join(gitDir, name)), ...shared].filter(
      (lock) => existsSync(lock) && (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
    );
  for (const deadline = performance.now() + GIT_WAIT_MS; ; await sleep(25)) {
    const locks = ours();
    if (locks.length === 0) return;
    if (!gitRunsIn(root)) {
      for (const lock of locks) rmSync(lock, { force: true });
      return;
    }
    // The journal stays: without it, nobody could tell later that the lock is ours.
    if (performance.now() > deadline) throw new Refusal(`Another git process may hold ${locks[0]}`, ['Let it finish.']);
  }
}

/** Brings the files and the index back in line with HEAD after an unfinished write. */
export async function recoverWrite(repository: Repository): Promise<void> {
  const { root } = repository;
  if (!existsSync(journalPath(root))) return;
  const journal = readJson(journalPath(root), journalSchema);
  if (journal !== null) {
    if (!(await endMarked(WRITE_MARK, journal.mark))) {
      throw new Refusal("An earlier write's git process will not end", ['Look for it with ps, end it, and try again.']);
    }
    await removeOwnGitLocks(repository, statSync(journalPath(root)).mtimeMs);
    for (const { path, before, after } of journal.changes) {
      const folder = dirname(join(root, path));
      const drafts = listFolder(folder).filter(
        (name) => name.startsWith(`.${basename(path)}.`) && name.endsWith('.crewtab-draft'),
      );
      for (const draft of drafts) rmSync(join(folder, draft), { force: true });
      // Any other text is a person's later save, and stays.
      if (readText(join(root, path)) !== after) continue;
      const committed = await textAt(root, 'HEAD', path);
      if (committed?.replaceAll('\r', '') !== after?.replaceAll('\r', '')) putFile(root, path, before);
    }
    const input = journal.paths.join('\0');
    const reset = await tryGit(
      root,
      ['--literal-pathspecs', 'reset', '--pathspec-from-file=-', '--pathspec-file-nul'],
      {
        input,
        env: { [WRITE_MARK]: journal.mark },
      },
    );
    // Someone holds the index. The journal stays, so that the next writer finishes this.
    if (reset.code !== 0) throw new Refusal('git could not update its index', reset.stderr.trim().split('\n'));
  }
  closeJournal(root);
}
