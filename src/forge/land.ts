import { existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText, writeAtomically } from '../os/files.ts';
import { operationIn, REFTABLE } from '../os/git-operation.ts';
import { tryLock, waitForLock } from '../os/lock.ts';
import { gitRunsIn } from '../os/process-table.ts';
import { Refusal } from '../task/problem.ts';
import { collisions, followSubmodules, undoFastForward } from './checkout.ts';
import { folderOf, gitDirOf, noteIn, worktreeGitDirs } from './git-folders.ts';
import { openRepository, type Project, type Repository } from './project.ts';
import { gitIn, isAncestor } from './project-git.ts';

export type Landing = { kind: 'landed' } | { kind: 'moved' } | { kind: 'waiting'; reason: string };

/** In the repository's git folder. The note is there only while a landing runs, or after one was killed. */
const LOCK = 'crewtab-landing/mutex';
const NOTE = 'crewtab-landing/under-way';
const SPARE_INDEX = 'crewtab-landing/index';

/** These detach HEAD, and expect the branch to be where they left it. */
const HOLDS_BRANCH = { 'rebase-merge/head-name': 'rebase', 'rebase-apply/head-name': 'rebase', BISECT_START: 'bisect' };

function waiting(reason: string): Landing {
  return { kind: 'waiting', reason };
}

function gitDirAt(folder: string): string {
  return gitDirOf(folder) ?? join(folder, '.git');
}

/** The lock files that git takes to move the branch. `folder` is its checkout, if it has one. */
function locksFor(common: string, branch: string, folder: string | undefined): string[] {
  const own = folder
    ? ['index', 'HEAD', 'ORIG_HEAD', REFTABLE].map((name) => join(gitDirAt(folder), name))
    : [join(common, 'HEAD')];
  const shared = [join(common, 'refs/heads', branch), join(common, REFTABLE)];
  return [...new Set([...own, ...shared])].map((path) => `${path}.lock`);
}

async function clearsSoon(isBusy: () => boolean): Promise<boolean> {
  for (let attempt = 0; attempt < 20; attempt++) {
    if (!isBusy()) return true;
    await sleep(25);
  }
  return false;
}

/** Takes back what a landing left half done. False while its git may still be running. */
async function mendKilledLanding({ git, common }: Repository): Promise<boolean> {
  const note = join(common, NOTE);
  const [branch, base, candidate, folder] = readText(note)?.split('\0') ?? [];
  if (!branch || !base || !candidate) return true;
  if (!(await clearsSoon(() => gitRunsIn(common)))) return false;
  for (const lock of [...locksFor(common, branch, folder), join(common, 'packed-refs.lock')]) {
    if (existsSync(lock) && statSync(lock).mtimeMs >= statSync(note).mtimeMs) rmSync(lock);
  }
  if (folder && existsSync(folder) && !(await isAncestor(git, candidate, `refs/heads/${branch}`))) {
    await undoFastForward(folder, base, candidate, join(common, SPARE_INDEX));
  }
  rmSync(note);
  return true;
}

async function checkoutsOf({ git, common }: Repository, branch: string): Promise<string[]> {
  const records = (await git.run(['worktree', 'list', '--porcelain', '-z'])).split('\0\0');
  const folders = records
    .filter((record) => record.split('\0').includes(`branch refs/heads/${branch}`))
    .map((record) => record.slice('worktree '.length, record.indexOf('\0')));
  // For a submodule, or a repository whose git folder is kept apart, git lists the git folder instead.
  const top = folders.includes(common) ? await git.run(['rev-parse', '--show-toplevel']) : common;
  return folders
    .map((folder) => (folder === common ? top : folder))
    .filter((folder) => existsSync(join(folder, '.git')));
}

/** Why the branch cannot be moved just now, if there is a reason. */
async function obstacle(common: string, branch: string, checkouts: string[]): Promise<string | null> {
  for (const gitDir of [common, ...worktreeGitDirs(common)]) {
    for (const [sign, operation] of Object.entries(HOLDS_BRANCH)) {
      if (noteIn(gitDir, sign)?.replace('refs/heads/', '') !== branch) continue;
      return `A ${operation} of ${branch} is under way in ${folderOf(gitDir) ?? dirname(common)}. Finish or abort it.`;
    }
  }
  const [folder, second] = checkouts;
  if (second) return `${branch} is checked out in both ${folder} and ${second}. Switch one to another branch.`;
  const unfinished = folder && (await operationIn(gitDirAt(folder)));
  if (unfinished) return `A ${unfinished} is under way in ${folder}. Finish or abort it.`;
  const locks = locksFor(common, branch, folder);
  if (await clearsSoon(() => locks.some(existsSync))) return null;
  return `git has locked ${locks.filter(existsSync).join(' and ')}. If no git command is running, delete it.`;
}

async function moveBranch(project: Project, base: string, candidate: string): Promise<Landing> {
  const repository = await openRepository(project);
  const { git, common, tip } = repository;
  const { branch } = project;
  if (tip !== base) return { kind: (await isAncestor(git, candidate, tip)) ? 'landed' : 'moved' };
  const [checkouts, forward] = await Promise.all([checkoutsOf(repository, branch), isAncestor(git, base, candidate)]);
  if (!forward) throw new Refusal(`${candidate} does not contain ${branch}, so landing it would drop commits`);
  const reason = await obstacle(common, branch, checkouts);
  if (reason !== null) return waiting(reason);
  const [folder] = checkouts;
  const files = folder ? await collisions(folder, base, candidate) : [];
  if (files.length > 0) {
    const named = files.slice(0, 20).join(', ') + (files.length > 20 ? ` and ${files.length - 20} more` : '');
    return waiting(`The merge would overwrite uncommitted files in ${folder}: ${named}. Commit, stash or move them.`);
  }

  writeAtomically(join(common, NOTE), [branch, base, candidate, folder ?? ''].join('\0'), { durable: true });
  // Moving only the ref under a checkout would make the user's next commit undo the merge.
  const { code, stderr } = folder
    ? await gitIn(folder).attempt(['merge', '--ff-only', '--no-squash', '--no-overwrite-ignore', '--quiet', candidate])
    : await git.attempt(['update-ref', '-m', 'crewtab: merge', `refs/heads/${branch}`, candidate, base]);
  if (code !== 0 && folder) await undoFastForward(folder, base, candidate, join(common, SPARE_INDEX));
  rmSync(join(common, NOTE));
  if (code === 0 && folder) await followSubmodules(folder, base, candidate);
  if (code === 0) return { kind: 'landed' };
  if ((await openRepository(project)).tip !== base) return { kind: 'moved' };
  return waiting(`git could not move ${branch} in ${folder ?? common}: ${stderr.trim().replace(/\s+/g, ' ')}`);
}

/** For a landing that was killed after it had succeeded, and so is never repeated. */
export async function tidyAfterLanding(repository: Repository): Promise<void> {
  if (!existsSync(join(repository.common, NOTE))) return;
  const lock = tryLock(join(repository.common, LOCK));
  if (lock !== null) await mendKilledLanding(repository).finally(lock.release);
}

/** Moves the project's branch from `base` to `candidate`, with its checkout if it has one. Safe to repeat. */
export async function land(project: Project, base: string, candidate: string): Promise<Landing> {
  const repository = await openRepository(project);
  const lock = await waitForLock(join(repository.common, LOCK), 30_000);
  if (lock === null) return waiting(`Another merge into ${project.path} is still running.`);
  try {
    if (await mendKilledLanding(repository)) return await moveBranch(project, base, candidate);
    return waiting(`A merge into ${project.path} was interrupted, and is mended once no git command is running there.`);
  } finally {
    lock.release();
  }
}
