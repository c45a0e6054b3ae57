// Keeps a task's branch and its pull request's in step. A commit that this makes is checked and reviewed like any other.
import * as z from 'zod/mini';
import { openRepository, type Project } from '../../../forge/project.ts';
import { gitIn, isAncestor } from '../../../forge/project-git.ts';
import { rebasedTree } from '../../../forge/rebase.ts';
import { commitChange, lastSaved, moveBranch, readBranch } from '../../../forge/task-branch.ts';
import { readNote, writeNote } from '../../../store/local/notes.ts';
import { adoptedNote } from '../../../store/local/task-notes.ts';
import { branchOf, savingOf } from '../../../store/read/task-work.ts';
import type { Task } from '../../../task/task.ts';

/** Whether the task's branch, at `commit`, has all that `head` on GitHub has, or has deliberately changed it since. */
export async function supersedes(
  root: string,
  project: Project,
  task: Task,
  commit: string,
  head: string,
): Promise<boolean> {
  const git = gitIn(project.path);
  if (readNote(root, adoptedNote(task.id), z.string()) === head || (await isAncestor(git, head, commit))) return true;
  return (await lastSaved(git, await branchOf(root, task), ['-1', head])) === head;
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

/** Brings in what a person added to the pull request, up to `head`, which has been fetched. */
export async function adoptCommits(root: string, project: Project, task: Task, head: string): Promise<'again'> {
  const [repository, saving] = await Promise.all([openRepository(project), savingOf(root, task)]);
  const { git, tip } = repository;
  const branch = await readBranch(repository, saving.branch);
  const { change } = branch;
  let commit = head;
  if (change !== null && !(await isAncestor(git, change.commit, head))) {
    const adopted = readNote(root, adoptedNote(task.id), z.string());
    const base =
      (adopted && (await isAncestor(git, adopted, head)) ? adopted : null) ??
      (await lastSaved(git, saving.branch, [head, '--not', tip])) ??
      (await git.run(['merge-base', change.commit, head]));
    const theirs = { base, commit: head, tree: await git.run(['rev-parse', `${head}^{tree}`]) };
    const { tree } = await rebasedTree(repository, change.commit, theirs);
    ({ commit } = await commitChange(git, saving, change.base, tree));
  }
  await moveBranch(repository, saving.branch, branch, commit);
  writeNote(root, adoptedNote(task.id), head);
  return 'again';
}
