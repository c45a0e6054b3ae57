import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder, writeAtomically } from '../os/files.ts';
import { realPath, removeFolder } from '../os/folders.ts';
import { Refusal } from '../task/problem.ts';
import { openRepository, type Project, type Repository } from './project.ts';
import { gitIn, nulSeparated, resolveNames } from './project-git.ts';
import {
  clearLocks,
  findWorktree,
  folderOf,
  gitDirOf,
  isWhole,
  noteIn,
  worktreeGitDirs,
  worktreeOf,
} from './worktree-links.ts';

/** In the worktree's git folder: the task's branch, whatever the agent has checked out since. */
export const BRANCH_NOTE = 'crewtab-branch';

/** The reason on a worktree's lock until it is whole. Nobody has worked in one that still has it. */
function unfinished(dir: string): string {
  return `crewtab is making ${dir}`;
}

/** Returns the new worktree's git folder. */
export async function addWorktree({ git }: Repository, dir: string, args: string[]): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const { code, stderr } = await git.attempt([
      'worktree',
      'add',
      '--lock',
      '--reason',
      unfinished(dir),
      dir,
      ...args,
    ]);
    const gitDir = gitDirOf(dir);
    if (code === 0 && gitDir !== null) {
      rmSync(join(gitDir, 'locked'));
      return gitDir;
    }
    // git trips over another worktree that is being made or removed in the same instant.
    if (attempt === 5 || !/worktrees\b/.test(stderr)) {
      throw new Refusal(`git cannot make a worktree at ${dir}`, stderr.trim().split('\n'));
    }
    await sleep(20 * attempt);
  }
}

/** Removes the folder, whatever it holds, and git's record of it. */
export async function discardWorktree({ common }: Repository, dir: string): Promise<void> {
  await removeFolder(dir);
  for (const gitDir of worktreeGitDirs(common)) {
    if (folderOf(gitDir) === dir || noteIn(gitDir, 'locked') === unfinished(dir)) await removeFolder(gitDir);
  }
}

/** The git folder that served this task, even if the worktree has been moved or deleted since. */
function formerGitDir({ common }: Repository, dir: string, branch: string): string | undefined {
  const all = worktreeGitDirs(common);
  const abandoned = (gitDir: string): boolean => !existsSync(join(folderOf(gitDir) ?? gitDir, '.git'));
  return (
    all.find((gitDir) => folderOf(gitDir) === dir) ??
    all.find((gitDir) => noteIn(gitDir, BRANCH_NOTE) === branch && abandoned(gitDir))
  );
}

/** Joins the folder and the git folder again. Files that are there stay as they are; missing ones come back. */
async function relink(dir: string, gitDir: string): Promise<void> {
  const { git } = worktreeOf(dir, gitDir);
  const index = join(gitDir, 'index');
  if (listFolder(dir).length === 0 && existsSync(join(gitDir, 'MERGE_HEAD'))) {
    // The conflicts went with the folder, so the merge is to be made anew.
    for (const path of [index, join(gitDir, 'MERGE_HEAD')]) rmSync(path, { force: true });
  }
  mkdirSync(dir, { recursive: true });
  if (lstatSync(join(dir, '.git'), { throwIfNoEntry: false })?.isDirectory()) {
    renameSync(join(dir, '.git'), `${dir}.git-${Date.now()}`);
  }
  // The link is written last, so that a crash never leaves missing files that would be saved as deletions.
  rmSync(join(dir, '.git'), { force: true });
  if (!existsSync(index)) await git.run(['read-tree', 'HEAD']);
  const missing = await git.list(['ls-files', '-z', '--deleted']);
  await git.run(['checkout-index', '-z', '--stdin'], { input: nulSeparated(missing) });
  writeAtomically(join(gitDir, 'gitdir'), `${join(dir, '.git')}\n`);
  writeFileSync(join(dir, '.git'), `gitdir: ${gitDir}\n`);
}

async function makeOrMend(repository: Repository, dir: string, branch: string): Promise<string> {
  const { git, common, tip } = repository;
  rmSync(join(common, `refs/heads/${branch}.lock`), { force: true });
  const [branchTip] = await resolveNames(git, [`refs/heads/${branch}`]);
  const named = gitDirOf(dir);
  if (named !== null && dirname(named) !== join(common, 'worktrees') && (existsSync(named) || !branchTip)) {
    // The task has changed project. What it did in the other one is kept beside it.
    const aside = `${dir}.kept-${Date.now()}`;
    renameSync(dir, aside);
    await gitIn(aside).attempt(['worktree', 'repair']);
  }
  if (!branchTip) await git.run(['update-ref', `refs/heads/${branch}`, tip, '']);

  let gitDir = formerGitDir(repository, dir, branch);
  if (gitDir !== undefined && !isWhole(gitDir)) {
    await removeFolder(gitDir);
    gitDir = undefined;
  }
  if (gitDir === undefined) {
    if (listFolder(dir).length === 0) return addWorktree(repository, dir, [branch]);
    // git makes no worktree in a folder that has files.
    const spare = `${dir}.new`;
    await discardWorktree(repository, spare);
    gitDir = await addWorktree(repository, spare, ['--no-checkout', branch]);
    await removeFolder(spare);
  }
  clearLocks(gitDir, branch);
  if (gitDir === gitDirOf(dir) && existsSync(join(gitDir, 'index'))) {
    // Only moved: a file that is missing was deleted on purpose.
    writeAtomically(join(gitDir, 'gitdir'), `${join(dir, '.git')}\n`);
  } else await relink(dir, gitDir);
  return gitDir;
}

/** Makes the task's worktree, or mends the one it has. No process of the task may be alive. */
export async function openWorktree(project: Project, path: string, branch: string): Promise<{ cwd: string }> {
  const repository = await openRepository(project);
  const dir = realPath(path);
  const all = worktreeGitDirs(repository.common);
  if (all.some((gitDir) => noteIn(gitDir, 'locked') === unfinished(dir))) await discardWorktree(repository, dir);
  const found = findWorktree(dir)?.gitDir;
  const gitDir = found !== undefined && all.includes(found) ? found : await makeOrMend(repository, dir, branch);
  clearLocks(gitDir, branch);
  if (noteIn(gitDir, BRANCH_NOTE) !== branch) writeAtomically(join(gitDir, BRANCH_NOTE), `${branch}\n`);
  const cwd = resolve(path, repository.subfolder);
  mkdirSync(cwd, { recursive: true });
  return { cwd };
}
