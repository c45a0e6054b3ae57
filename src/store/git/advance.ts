// Moves the branch and its files on to a later commit. A move that was cut short is undone by the next writer.
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { git, tryGit } from '../../os/git.ts';
import { Refusal } from '../../task/problem.ts';
import { readNote, writeNote } from '../local/notes.ts';
import { closeJournal, openJournal, recoverWrite, WRITE_MARK } from './journal.ts';
import { type Repository, resolveCommit, topFolder } from './repository.ts';

const NOTE = 'advance';
const moveSchema = z.object({ from: z.string(), to: z.string() });

export interface ChangedFile {
  /** From the repository's top. */
  path: string;
  /** The blobs. Null is no file. */
  before: string | null;
  after: string | null;
}

export async function changedFiles(top: string, from: string, to: string): Promise<ChangedFile[]> {
  const printed = await git(top, ['diff-tree', '-r', '-z', '--no-renames', from, to]);
  const blob = (id: string): string | null => (/^0+$/.test(id) ? null : id);
  return [...printed.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]*)\0/g)].map(
    ([, before = '', after = '', path = '']) => ({
      path,
      before: blob(before),
      after: blob(after),
    }),
  );
}

/** After `recoverWrite`, which ends the move's git and frees its locks. */
export async function undoUnfinishedAdvance(repository: Repository): Promise<void> {
  const move = readNote(repository.root, NOTE, moveSchema);
  if (move === null) return;
  const top = topFolder(repository);
  const files = (await resolveCommit(top, 'HEAD')) === move.from ? await changedFiles(top, move.from, move.to) : [];
  for (const { path, before, after } of files) {
    const file = join(top, path);
    const written = existsSync(file) && statSync(file).isFile() && statSync(file).size > 0;
    await git(top, ['--literal-pathspecs', 'reset', '--quiet', 'HEAD', '--', path]);
    // Anything but what the move was writing is the file as it was, or a person's later save.
    if (written && (await git(top, ['hash-object', '--', path])) !== after) continue;
    if (before === null) rmSync(file, { force: true });
    else await git(top, ['checkout-index', '--force', '--', path]);
  }
  writeNote(repository.root, NOTE, null);
}

export async function advance(repository: Repository, from: string, to: string): Promise<void> {
  const { root } = repository;
  const top = topFolder(repository);
  const mark = randomUUID();
  const env = { [WRITE_MARK]: mark };
  try {
    openJournal(root, { mark, changes: [], paths: ['.crewtab'] });
    await tryGit(top, ['update-index', '-q', '--refresh'], { env });
    const trial = await tryGit(top, ['read-tree', '--dry-run', '-m', '-u', from, to], { env });
    if (trial.code !== 0) {
      throw new Refusal("The remote's changes cannot be written here yet", trial.stderr.trim().split('\n'));
    }
    writeNote(root, NOTE, { from, to });
    await git(top, ['read-tree', '-m', '-u', from, to], { env });
    await git(top, ['update-ref', '-m', 'crewtab sync', 'HEAD', to, from], { env });
    writeNote(root, NOTE, null);
    closeJournal(root);
  } catch (error) {
    await recoverWrite(repository);
    await undoUnfinishedAdvance(repository);
    throw error;
  }
}
