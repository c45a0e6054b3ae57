// The life of a task's worktree, and throwaway ones for checks and reviews.
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { realPath, removeFolder } from '../os/folders.ts';
import { Refusal } from '../task/problem.ts';
import { addWorktree, BRANCH_NOTE, discardWorktree } from './open-worktree.ts';
import { type Author, openRepository, type Project, type Repository } from './project.ts';
import { gitIn, identity, isAncestor, resolveNames } from './project-git.ts';
import { saveWork } from './save-work.ts';
import { mergeHeads } from './stage-work.ts';
import { findWorktree, folderOf, noteIn, requireWorktree, type Worktree, worktreeGitDirs } from './worktree-links.ts';

export { openWorktree } from './open-worktree.ts';
export { saveWork, treeOf } from './save-work.ts';

/** Merges the project's branch into the worktree. Returns the files in conflict, which `saveWork` later concludes. */
export async function catchUp(project: Project, dir: string, author: Author): Promise<string[]> {
  const { git, gitDir } = requireWorktree(dir);
  const { tip } = await openRepository(project);
  const conflicts = async (): Promise<string[]> => [
    ...new Set((await git.list(['ls-files', '-z', '--unmerged'])).map((entry) => entry.replace(/^.*?\t/, ''))),
  ];
  if (mergeHeads(gitDir).length > 0) return conflicts();
  if (await isAncestor(git, tip, 'HEAD')) return [];
  const branch = noteIn(gitDir, BRANCH_NOTE) ?? (await git.run(['branch', '--show-current']));
  await saveWork(dir, branch, author, `Save work before merging ${project.branch}`);
  const flags = ['--ff', '--no-edit', '--no-verify-signatures', '--allow-unrelated-histories'];
  const args = ['merge', ...flags, '-m', `Merge ${project.branch} into ${branch}`, tip];
  const { code, stdout, stderr } = await git.attempt(args, { env: identity(author) });
  if (code === 0) return [];
  if (mergeHeads(gitDir).length > 0) return conflicts();
  throw new Refusal(`git cannot merge ${project.branch} into ${dir}`, (stderr || stdout).trim().split('\n'));
}

export async function branchTip(project: Project, branch: string): Promise<string | null> {
  return (await resolveNames(gitIn(project.path), [`refs/heads/${branch}`]))[0] ?? null;
}

async function holdsNothingOfItsOwn({ git, gitDir }: Worktree): Promise<boolean> {
  if ((await git.run(['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none'])) !== '') {
    return false;
  }
  if (!existsSync(join(gitDir, 'modules'))) return true;
  // A submodule's commits are kept in the worktree's git folder, and would go with it.
  const unpushed = 'git rev-list -1 HEAD --branches --not --remotes --tags';
  const { code, stdout } = await git.attempt(['submodule', '--quiet', 'foreach', '--recursive', unpushed]);
  return code === 0 && stdout === '';
}

/** It stays if someone has it checked out. */
async function deleteBranch({ git, common }: Repository, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if ([common, ...worktreeGitDirs(common)].some((gitDir) => noteIn(gitDir, 'HEAD') === `ref: ${ref}`)) return;
  // Without git where the branch is a plain file: killed, git would leave a lock that stops the user's own deletions.
  if (existsSync(join(common, ref)) && !noteIn(common, 'packed-refs')?.includes(ref)) {
    for (const path of [join('logs', ref), ref]) rmSync(join(common, path), { force: true });
  } else if ((await resolveNames(git, [ref]))[0]) await git.attempt(['branch', '-D', branch]);
}

/** Removes the worktree and its branch if all that they hold is on the project's branch. Else touches nothing. */
export async function removeMergedWorktree(project: Project, path: string, branch: string): Promise<boolean> {
  const repository = await openRepository(project);
  const { git, common, tip } = repository;
  const dir = realPath(path);
  const gitDir = worktreeGitDirs(common).find((each) => folderOf(each) === dir);
  if (gitDir !== undefined && existsSync(join(gitDir, 'locked'))) return false;
  const heads = [`refs/heads/${branch}`, ...(gitDir === undefined ? [] : [`worktrees/${basename(gitDir)}/HEAD`])];
  for (const commit of new Set(await resolveNames(git, heads))) {
    if (commit !== null && !(await isAncestor(git, commit, tip))) return false;
  }
  const removed = `${dir}.removed`;
  await removeFolder(removed);
  if (existsSync(dir)) {
    const worktree = findWorktree(dir);
    if (worktree === null || worktree.gitDir !== gitDir || !(await holdsNothingOfItsOwn(worktree))) return false;
    // In one step, because a half-deleted worktree would look like unsaved work.
    renameSync(dir, removed);
  }
  await discardWorktree(repository, dir);
  await deleteBranch(repository, branch);
  await removeFolder(removed);
  return true;
}

/** Checks out `commit` in `dir` for as long as `use` runs. Whatever is in `dir`, before or after, is thrown away. */
export async function withCheckout<T>(
  project: Project,
  path: string,
  commit: string,
  use: (cwd: string) => Promise<T>,
): Promise<T> {
  const repository = await openRepository(project);
  const dir = realPath(path);
  const leftover = findWorktree(dir);
  if (leftover !== null && noteIn(leftover.gitDir, BRANCH_NOTE) !== null) {
    throw new Refusal(`${dir} is a task's worktree, and cannot be thrown away`);
  }
  await discardWorktree(repository, dir);
  try {
    await addWorktree(repository, dir, ['--detach', commit]);
    const cwd = resolve(path, repository.subfolder);
    mkdirSync(cwd, { recursive: true });
    return await use(cwd);
  } finally {
    // The result counts for more than the tidying, which the next use repeats.
    await discardWorktree(repository, dir).catch(() => {});
  }
}
