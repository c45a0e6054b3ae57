import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SimpleGit } from 'simple-git';
import { hasCode, readText, writeAtomically } from '../../os/files.ts';
import { git, gitEnvironment } from '../../os/git.ts';
import { shortMemory } from '../../os/short-memory.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { describeDuration, SECOND } from '../../task/time.ts';
import type { FileChange } from '../files/draft.ts';
import { RUN } from '../files/layout.ts';
import { freeHousekeeping } from './housekeeping.ts';
import { closeJournal, openJournal, putFile, recoverWrite, WRITE_MARK } from './journal.ts';
import { configuredIdentity, headCommit, type Identity, loginIdentity, type Repository, textAt } from './repository.ts';

/** A person saved a file between our read and our write. The write is decided again. */
export class EditedMeanwhile extends Error {}

/** git or the disk refused, so the fault is not in what was written. */
export class CannotCommit extends Refusal {}

export interface CommitRequest {
  changes: FileChange[];
  /** Files to commit as they are on disk. */
  present: string[];
  message: string;
  author: Identity;
  timeoutMs: number;
}

const INDEX_WAIT: number = 5 * SECOND;

export function indexHeld(lock: string): Refusal {
  return new CannotCommit(`Another git process holds ${lock}`, [
    'Let it finish. If no git is running, delete that file.',
  ]);
}

async function waitForIndex({ gitDir }: Repository): Promise<void> {
  const lock = join(gitDir, 'index.lock');
  for (const deadline = performance.now() + INDEX_WAIT; existsSync(lock); await sleep(20)) {
    if (performance.now() > deadline) throw indexHeld(lock);
  }
}

const recall = shortMemory<Promise<Identity | null>>((identity) => identity !== null);

async function committer(root: string, request: CommitRequest, own: Record<string, string>): Promise<SimpleGit> {
  // git answers while its client loads.
  const [known, { simpleGit }] = await Promise.all([
    recall([root], () => configuredIdentity(root, 'COMMITTER')),
    import('simple-git'),
  ]);
  const standIn = known === null && loginIdentity();
  const env = {
    ...gitEnvironment(),
    GIT_AUTHOR_NAME: request.author.name,
    GIT_AUTHOR_EMAIL: request.author.email,
    ...(standIn && { GIT_COMMITTER_NAME: standIn.name, GIT_COMMITTER_EMAIL: standIn.email }),
    ...own,
  };
  return simpleGit({
    baseDir: root,
    // The user's own environment, which their hooks and signing may need.
    allowEnvironment: Object.keys(env),
    allowConfig: ['maintenance.auto'],
    unsafe: { allowUnsafeConfigEnvCount: true },
    timeout: { block: request.timeoutMs, stdOut: false, stdErr: false },
    // How long a hook's background process may keep git's output open. The timer also keeps Node from exiting.
    completion: { onClose: true, onExit: 5 },
    // Left alone, simple-git takes a silent failure for success.
    errors: (error, { exitCode, stdErr, stdOut }) =>
      error ??
      (exitCode === 0
        ? undefined
        : Buffer.concat([...stdErr, ...stdOut, Buffer.from(`\ngit exited with ${exitCode ?? 'a signal'}`)])),
  }).env(env);
}

async function runCommit(repository: Repository, request: CommitRequest, paths: string[], mark: string): Promise<void> {
  const { root } = repository;
  const messageFile = join(root, RUN, 'commit-message');
  const pathsFile = join(root, RUN, 'commit-paths');
  writeAtomically(messageFile, request.message);
  writeAtomically(pathsFile, paths.map((path) => `:(literal)${path}`).join('\0'));
  const client = await committer(root, request, { [WRITE_MARK]: mark });
  const only = [`--pathspec-from-file=${pathsFile}`, '--pathspec-file-nul'];
  for (let tries = 1; ; tries++) {
    try {
      if (request.present.length > 0 || request.changes.some(({ before }) => before === null)) {
        await git(root, ['update-index', '--add', '--remove', '-z', '--stdin'], {
          input: paths.join('\0'),
          env: { [WRITE_MARK]: mark },
        });
      }
      await client.raw([
        'commit',
        '--only',
        '--allow-empty',
        '--cleanup=verbatim',
        `--file=${messageFile}`,
        ...(paths.length > 0 ? only : []),
      ]);
      return;
    } catch (error) {
      // An editor that refreshes its git status takes the index for a moment.
      if (tries === 5 || !messageOf(error).includes('index.lock')) throw error;
      await waitForIndex(repository);
    }
  }
}

/** What a formatter in a hook leaves as it is. */
const wording = (text: string | null): string | undefined => text?.replace(/[^\p{L}\p{N}]+/gu, '');

/**
 * git takes a file from the disk, where a person's save may have replaced ours. In our commit that save would be
 * trusted, and the write lost. So the commit gets our text, and the save stays on disk to be weighed as any other.
 */
async function leaveOutSaves(
  { root, prefix }: Repository,
  request: CommitRequest,
  mark: string,
  parent: string | null,
): Promise<boolean> {
  const taken: FileChange[] = [];
  for (const change of request.changes) {
    const { path, after } = change;
    if (readText(join(root, path)) === after) continue;
    if (wording(await textAt(root, 'HEAD', path)) !== wording(after)) taken.push(change);
  }
  if (taken.length === 0 || !(await wasMade(root, request, parent))) return false;
  const env = { [WRITE_MARK]: mark, GIT_INDEX_FILE: join(root, RUN, `index-${mark}`) };
  try {
    await git(root, ['read-tree', 'HEAD'], { env });
    for (const { path, after } of taken) {
      const blob =
        after === null ? null : await git(root, ['hash-object', '-w', '--stdin', `--path=${path}`], { input: after });
      const entry =
        blob === null ? ['--force-remove', '--', path] : ['--add', '--cacheinfo', '100644', blob, prefix + path];
      await git(root, ['update-index', ...entry], { env });
    }
    // The hooks have had their say, and would take the save again. Housekeeping must not see this index as the user's.
    const amend = ['commit', '--amend', '--no-edit', '--no-verify', '--allow-empty', '--cleanup=verbatim'];
    await (await committer(root, request, env)).raw(['-c', 'maintenance.auto=false', ...amend]);
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
  return true;
}

/** `parent` was the last commit before, and may have the same message. */
async function wasMade(root: string, { message }: CommitRequest, parent: string | null): Promise<boolean> {
  const last = await git(root, ['log', '-1', '--format=%H%n%B']).catch(() => '');
  return last.split('\n', 1)[0] !== parent && last.includes(message.trim());
}

function explain(error: unknown, timeoutMs: number): Refusal {
  const said = messageOf(error).trim();
  if (hasCode(error, 'ENOSPC', 'EDQUOT') || /No space left|Out of diskspace|quota exceeded/i.test(said)) {
    return new CannotCommit('The disk is full, so nothing was changed', ['Free some space and try again.']);
  }
  if (said.includes('block timeout')) {
    const help = ['A git hook or the signing program may be waiting. Mend it, or raise limits.commit_time.'];
    return new CannotCommit(
      `git commit did not finish in ${describeDuration(timeoutMs)}, so nothing was changed`,
      help,
    );
  }
  const help = [...said.split('\n').filter(Boolean).slice(-20), "Check the repository's git hooks and commit signing."];
  return new CannotCommit('git commit failed, so nothing was changed', help);
}

/** Writes the changes and commits those paths alone. After a failure the files are as they were. */
export async function commitFiles(repository: Repository, request: CommitRequest): Promise<void> {
  const { root } = repository;
  const paths = [...new Set([...request.changes.map(({ path }) => path), ...request.present])];
  const mark = randomUUID();
  await waitForIndex(repository);
  freeHousekeeping(repository);
  const parent = await headCommit(root);
  try {
    openJournal(root, { mark, changes: request.changes, paths });
    for (const { path, before, after } of request.changes) {
      if (readText(join(root, path)) !== before) throw new EditedMeanwhile(path);
      putFile(root, path, after);
    }
    await runCommit(repository, request, paths, mark);
    if (await leaveOutSaves(repository, request, mark, parent)) await recoverWrite(repository);
    else closeJournal(root);
  } catch (error) {
    // If the undoing fails too, the journal stays for the next writer.
    await recoverWrite(repository).catch(() => {});
    // A post-commit hook can hang after the commit is made.
    const written = request.changes.every(({ path, after }) => readText(join(root, path)) === after);
    if (written && (await wasMade(root, request, parent))) return;
    throw error instanceof EditedMeanwhile ? error : explain(error, request.timeoutMs);
  }
}
