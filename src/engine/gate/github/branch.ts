// Keeps a task's branch and its pull request's in step. A commit that this makes is checked and reviewed like any other.
import * as z from 'zod/mini';
import { type Remote, remoteBranchTip } from '../../../forge/github/remote.ts';
import { openRepository, type Project, type Repository } from '../../../forge/project.ts';
import { gitIn, isAncestor, resolveNames, treeOf } from '../../../forge/project-git.ts';
import { rebasedTree } from '../../../forge/rebase.ts';
import {
  type Change,
  commitChange,
  lastSaved,
  moveBranch,
  readBranch,
  type Saving,
} from '../../../forge/task-branch.ts';
import { readNote, writeNote } from '../../../store/local/notes.ts';
import { headsNote } from '../../../store/local/task-notes.ts';
import { branchOf, savingOf, taskBranch } from '../../../store/read/task-work.ts';
import type { Task } from '../../../task/task.ts';
import type { Submission } from '../submission.ts';
import { standsFor } from './stand-in.ts';

const headsOf = (root: string, { id }: Task): string[] => readNote(root, headsNote(id), z.array(z.string())) ?? [];

/** The pull request is at `head`, and the task's branch or the project's has all of it. */
export function noteHead(root: string, task: Task, head: string): void {
  const heads = headsOf(root, task);
  if (heads.at(-1) !== head) writeNote(root, headsNote(task.id), [...heads, head]);
}

/** Whether a person has forced the pull request back to `head`. git is asked, since GitHub's API may lag behind a push. */
export async function wasRewound(root: string, remote: Remote, task: Task, head: string): Promise<boolean> {
  const heads = headsOf(root, task);
  const last = heads.at(-1) ?? head;
  if (head === last || !(heads.includes(head) || (await isAncestor(gitIn(remote.path), head, last)))) return false;
  return (await remoteBranchTip(remote, taskBranch(task.id))) === head;
}

/** Whether the pull request showed all of `change`, until a person put `head` in its place. */
export async function wasReplaced(
  root: string,
  project: Project,
  remote: Remote,
  task: Task,
  change: Change | null,
  head: string,
): Promise<boolean> {
  const heads = headsOf(root, task);
  const last = heads.at(-1);
  if (last === undefined || !(await standsFor(project, change, last))) return false;
  return !heads.includes(head) || wasRewound(root, remote, task, head);
}

/** Whether the task's branch has all that `head` on GitHub has, or has deliberately changed it since. */
export async function supersedes(
  root: string,
  project: Project,
  task: Task,
  { commit, change }: Submission,
  head: string,
): Promise<boolean> {
  const git = gitIn(project.path);
  const heads = headsOf(root, task);
  if (heads.includes(head) || (await isAncestor(git, head, commit)) || (await standsFor(project, change, head)))
    return true;
  // Only where the note is lost, since a commit that a person has amended keeps its trailer.
  return heads.length === 0 && (await lastSaved(git, await branchOf(root, task), ['-1', head])) === head;
}

/** Makes the project's tip the task's base. */
export async function rebaseBranch(root: string, project: Project, task: Task): Promise<'again'> {
  const [repository, saving] = await Promise.all([openRepository(project), savingOf(root, task)]);
  const branch = await readBranch(repository, saving.branch);
  if (branch.change === null) return 'again';
  const { tree } = await rebasedTree(repository, repository.tip, branch.change);
  const { commit } = await commitChange(repository.git, saving, repository.tip, tree);
  await moveBranch(repository, saving.branch, branch, commit);
  return 'again';
}

/** The task's change, with what a person did to the pull request between `was` and `head`, by whatever history. */
async function withTheirs(
  project: Project,
  repository: Repository,
  saving: Saving,
  change: Change,
  [was, head]: [string, string],
): Promise<Change> {
  const { git, tip } = repository;
  const changeOf = async (commit: string): Promise<Change> => ({
    base: await git.run(['merge-base', tip, commit]),
    commit,
    tree: await treeOf(git, commit),
  });
  const { base, tree } = await changeOf(head);
  if ((await standsFor(project, change, was)) && (await isAncestor(git, change.base, base)))
    return commitChange(git, saving, base, tree);
  // On their base, so that what came from the project's branch does not count as theirs.
  const before = await commitChange(git, saving, base, (await rebasedTree(repository, base, await changeOf(was))).tree);
  const theirs = await commitChange(git, saving, before.commit, tree);
  return commitChange(git, saving, change.base, (await rebasedTree(repository, change.commit, theirs)).tree);
}

/** Brings in what a person pushed to the pull request, up to `head`, which has been fetched. */
export async function adoptCommits(root: string, project: Project, task: Task, head: string): Promise<'again'> {
  const [repository, saving] = await Promise.all([openRepository(project), savingOf(root, task)]);
  const { git, tip } = repository;
  const branch = await readBranch(repository, saving.branch);
  const { change } = branch;
  if (change === null || (await isAncestor(git, change.commit, head))) {
    await moveBranch(repository, saving.branch, branch, head);
  } else if (!(await standsFor(project, change, head))) {
    const was =
      (await resolveNames(git, headsOf(root, task).slice(-1)))[0] ??
      (await lastSaved(git, saving.branch, [`${head}^`, '--not', tip])) ??
      (await git.run(['merge-base', change.commit, head]));
    const { commit } = await withTheirs(project, repository, saving, change, [was, head]);
    await moveBranch(repository, saving.branch, branch, commit);
  }
  noteHead(root, task, head);
  return 'again';
}

/**
 * For later work, once its pull request was merged at `head` on `onto`: it must not undo what a person changed there.
 * True if the branch has moved.
 */
export async function adoptMerged(
  root: string,
  project: Project,
  task: Task,
  head: string,
  onto: string | undefined,
): Promise<boolean> {
  const heads = headsOf(root, task);
  const [repository, saving] = await Promise.all([openRepository(project), savingOf(root, task)]);
  const branch = await readBranch(repository, saving.branch);
  const [was] = heads.length === 0 || heads.includes(head) ? [] : await resolveNames(repository.git, heads.slice(-1));
  const before = { ...repository, tip: onto ?? repository.tip };
  const kept = was && branch.change && (await withTheirs(project, before, saving, branch.change, [was, head]));
  if (kept) await moveBranch(repository, saving.branch, branch, kept.commit);
  // The later work may then take its place on the branch.
  noteHead(root, task, head);
  return Boolean(kept);
}
