// A task's work is a branch in its project's repository. crewtab saves it as one commit, whose parent is the task's
// base, so the two cannot disagree, and git keeps the base whatever becomes of the project's branch.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REFTABLE } from '../os/git-operation.ts';
import { gitRunsIn } from '../os/process-table.ts';
import { Refusal } from '../task/problem.ts';
import { forkPoint, movesOf } from './fork-point.ts';
import { noteIn } from './git-folders.ts';
import type { Repository } from './project.ts';
import { type Author, commitTree, type Git, isAncestor, resolveNames, treeOf } from './project-git.ts';

/** A task's work: all that differs between its base and its commit. */
export interface Change {
  base: string;
  commit: string;
  tree: string;
}

/** The branch, and what tells it from one that an earlier task of the same ID left. */
export interface TaskBranch {
  name: string;
  workId: string | null;
  createdAt: string | null;
}

/** How crewtab commits on a task's branch. */
export interface Saving {
  branch: TaskBranch;
  author: Author;
  /** It ends in trailers. */
  message: string;
}

export interface BranchState {
  /** Null if there is no such branch, or it is older than its task. */
  change: Change | null;
  /** Where the branch is, whoever it belongs to. */
  at: string | null;
  /** A checkout of the owner's that has the branch. */
  checkedOutIn: string | null;
}

const WORK_ID: string = 'Work-ID';
const TRAILER: string = `trailers:key=${WORK_ID},valueonly,separator=%x20`;

const refOf = (name: string): string => `refs/heads/${name}`;
/** The base of a branch that crewtab did not make. */
const baseRefOf = (name: string): string => `refs/crewtab/bases/${name}`;

/** The newest commit in `range` that crewtab saved for this task. */
export async function lastSaved(git: Git, { workId }: TaskBranch, range: string[]): Promise<string | null> {
  const { stdout } = await git.attempt(['log', '--first-parent', `--format=%H %(${TRAILER})`, ...range, '--']);
  const commits = stdout.split('\n').map((line) => line.split(' '));
  return commits.find(([, id]) => id === (workId ?? 'none'))?.[0] ?? null;
}

/** Of the bases that the commit has had, the newest: its author may have merged the project's branch in since. */
async function newestBase(
  repository: Repository,
  name: string,
  commit: string,
  known: (string | null)[],
): Promise<string> {
  const { git } = repository;
  let base = await forkPoint(repository, name, commit);
  for (const other of known) {
    if (other && (base === '' || (await isAncestor(git, base, other))) && (await isAncestor(git, other, commit))) {
      base = other;
    }
  }
  if (base === '') throw new Refusal(`The commit ${commit.slice(0, 12)} shares no history with the project's branch`);
  return git.run(['rev-parse', base]);
}

/** The change of a commit that the branch is not at. */
export async function changeAt(repository: Repository, branch: TaskBranch, commit: string): Promise<Change> {
  const { git, tip } = repository;
  const saved = await lastSaved(git, branch, [commit, '--not', tip]);
  const base = await newestBase(repository, branch.name, commit, [saved && `${saved}^`]);
  return { base, commit, tree: await treeOf(git, commit) };
}

/** With `record`, the base of a branch that someone else made is written down, before history can change under it. */
export async function readBranch(repository: Repository, branch: TaskBranch, record = false): Promise<BranchState> {
  const { git, tip } = repository;
  const fields = ['refname', 'objectname', 'tree', 'parent', 'committerdate:unix', TRAILER, 'worktreepath'];
  const format = `--format=${fields.map((field) => `%(${field})`).join('%00')}`;
  const refs = [refOf(branch.name), baseRefOf(branch.name)];
  const rows = (await git.run(['for-each-ref', format, ...refs])).split('\n').map((row) => row.split('\0'));
  const [head, recorded] = refs.map((ref) => rows.find(([name]) => name === ref));
  if (head === undefined) return { change: null, at: null, checkedOutIn: null };
  const [, commit = '', tree = '', parent = '', committed, savedFor, folder] = head;
  const found = (base: string | null): BranchState => ({
    change: base === null ? null : { base, commit, tree },
    at: commit,
    checkedOutIn: folder || null,
  });
  const created = branch.createdAt === null ? null : Date.parse(branch.createdAt) / 1000;
  if (savedFor && /^\w+$/.test(parent)) {
    return found(savedFor === (branch.workId ?? 'none') || Number(committed) > (created ?? Infinity) ? parent : null);
  }
  const saved = await lastSaved(git, branch, [commit, '--not', tip]);
  // An old commit may be given the task's name later, which only the reflog knows.
  const moved = Math.max(Number(committed), (await movesOf(git, branch.name)).at(-1)?.at ?? 0);
  if (saved === null && moved < (created ?? 0)) return found(null);
  const base = await newestBase(repository, branch.name, commit, [saved && `${saved}^`, recorded?.[1] ?? null]);
  // A branch that the owner has merged by hand has no change just now, and has one again if that is undone.
  if (record && base !== recorded?.[1] && base !== commit) await git.run(['update-ref', baseRefOf(branch.name), base]);
  return found(base);
}

/**
 * The commits under a branch's base that the project's has dropped, newest first. Unless crewtab began the branch,
 * nothing tells one that the owner took out from one that the task's author made there by mistake.
 */
export async function droppedUnder(repository: Repository, branch: TaskBranch): Promise<string[]> {
  const { git, tip } = repository;
  const { change } = await readBranch(repository, branch);
  if (change === null || (await lastSaved(git, branch, [change.commit, '--not', tip]))) return [];
  const unmatched = ['--right-only', '--cherry-pick', '--no-merges', `${tip}...${change.base}`];
  return git.list(['log', '-z', '-20', '--no-show-signature', '--format=%h %s', ...unmatched, '--']);
}

/** For a message that ends in trailers. */
export function withWorkId(message: string, { workId }: TaskBranch): string {
  return `${message.trimEnd()}\n${WORK_ID}: ${workId ?? 'none'}\n`;
}

/** Moves no branch. */
export async function commitChange(git: Git, saving: Saving, base: string, tree: string): Promise<Change> {
  const message = withWorkId(saving.message, saving.branch);
  return { base, tree, commit: await commitTree(git, tree, [base], saving.author, message) };
}

/** Only the task's one session writes its branch, so a lock on it is one that a killed git left. */
async function setRef({ git, common }: Repository, name: string, commit: string, was: string | null): Promise<void> {
  const lock = join(common, `${refOf(name)}.lock`);
  if (existsSync(lock)) rmSync(lock);
  const onAll = join(common, `${REFTABLE}.lock`);
  if (existsSync(onAll) && !gitRunsIn(common)) rmSync(onAll, { force: true });
  await git.run(['update-ref', '--create-reflog', '-m', 'crewtab: save work', refOf(name), commit, was ?? '']);
}

/** Gives a branch that is older than its task another name. Returns how things stand then. */
export async function setAside({ git }: Repository, name: string, state: BranchState): Promise<BranchState> {
  if (state.at === null || state.change !== null) return state;
  await git.run(['branch', '-M', name, `${name}-earlier-${state.at.slice(0, 8)}`]);
  await git.run(['update-ref', '-d', baseRefOf(name)]);
  return { change: null, at: null, checkedOutIn: null };
}

/** Moves the branch from where `state` found it. */
export async function moveBranch(
  repository: Repository,
  { name }: TaskBranch,
  state: BranchState,
  commit: string,
): Promise<void> {
  const { at, checkedOutIn } = await setAside(repository, name, state);
  // The next commit made there would undo the move.
  if (checkedOutIn !== null) {
    throw new Refusal(`${name} is checked out in ${checkedOutIn}`, ['Run git switch --detach there.']);
  }
  await setRef(repository, name, commit, at);
}

/** Safe to repeat. It fails if there is a branch `to` as well. */
export async function renameBranch({ git }: Repository, from: string, to: string): Promise<void> {
  const [branch, base] = await resolveNames(git, [refOf(from), baseRefOf(from)]);
  if (branch) await git.run(['branch', '-m', from, to]);
  const input = `update ${baseRefOf(to)} ${base}\ndelete ${baseRefOf(from)}\n`;
  if (base) await git.run(['update-ref', '--stdin'], { input });
}

/** It stays if someone has it checked out. */
export async function deleteBranch({ git, common }: Repository, name: string, state: BranchState): Promise<void> {
  if (state.checkedOutIn !== null) return;
  const isReftable = existsSync(join(common, 'reftable'));
  for (const ref of [refOf(name), baseRefOf(name)]) {
    if (isReftable || noteIn(common, 'packed-refs')?.includes(ref)) await git.run(['update-ref', '-d', ref]);
    // Without git where the ref is a plain file: killed, git would leave a lock that stops the user's own deletions.
    else for (const path of [join('logs', ref), ref]) rmSync(join(common, path), { force: true });
  }
}
