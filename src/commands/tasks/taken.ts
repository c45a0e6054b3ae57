// The folder in which the owner works on a task. It is a checkout that no agent has been in, and no setup has run in.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { branchName, openRepository, type Project } from '../../forge/project.ts';
import { gitIn, pathsBetween } from '../../forge/project-git.ts';
import { removeCheckout, removeUnsaved } from '../../job/checkout/remove.ts';
import { saveCheckout } from '../../job/checkout/save.ts';
import { readState } from '../../job/checkout/state.ts';
import { trackerFolder } from '../../job/checkout/tracker.ts';
import { changedOutput } from '../../job/output-folder.ts';
import { readText, writeAtomically } from '../../os/files.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { outputFolder, WORKTREES } from '../../store/files/layout.ts';
import { openProject, projectFor } from '../../store/read/projects.ts';
import { checkoutFolder, savingOf } from '../../store/read/task-work.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';

export interface SavedByHand {
  /** The paths that the owner changed. */
  changed: string[];
  /** With no project: the files to commit with the team's. */
  output: string[];
  /** For when the task has left the owner's hands. */
  putAway(): Promise<void>;
}

const takenFolder = (root: string, project: string, id: string): string => checkoutFolder(root, project, `${id}.taken`);

/** git would obey a repository that an agent began there. */
function openOutput({ root, warn }: Runtime, id: string): string {
  const dir = join(root, outputFolder(id));
  mkdirSync(dir, { recursive: true });
  if (!existsSync(join(dir, '.git'))) return dir;
  const aside = join(root, WORKTREES, `${id}.git.aside-${Date.now()}`);
  mkdirSync(dirname(aside), { recursive: true });
  renameSync(join(dir, '.git'), aside);
  warn(`The .git that it held is now ${aside}`);
  return dir;
}

/** Or the files of the owner's editor would be saved as work. */
async function adoptExcludes({ path }: Project, dir: string): Promise<void> {
  const file = (await gitIn(path).attempt(['config', '--path', 'core.excludesFile'])).stdout.trim();
  const patterns = file && readText(resolve(path, file));
  if (patterns) writeAtomically(join(trackerFolder(dir), 'info/exclude'), patterns);
}

/** No session may be on the task. A folder that the owner has already is left as it is. */
export async function openTaken(runtime: Runtime, team: Team, task: Task, wasMine: boolean): Promise<string> {
  const { root, warn } = runtime;
  const project = await projectFor(team, task);
  if (project === null) return openOutput(runtime, task.id);
  const dir = takenFolder(root, project.name, task.id);
  if (existsSync(dir) && readState(dir)?.ready) {
    if (wasMine) return resolve(dir, (await openRepository(project)).subfolder);
    // An agent may have gone on since, so both go into a new one.
    await (await saveTaken(runtime, task.id))?.putAway();
  }
  const saving = await savingOf(root, task);
  await saveCheckout(project, checkoutFolder(root, project.name, task.id), saving);
  const { openCheckout } = await import('../../job/checkout/open.ts');
  const checkout = await openCheckout(project, dir, saving);
  await adoptExcludes(project, dir);
  await checkout.handOver(false);
  const conflicts = checkout.conflicts.map(({ path }) => path).join(', ');
  if (conflicts) warn(`It conflicts with ${branchName(project)} in ${conflicts}`);
  return checkout.cwd;
}

/** The files are the work, so on a branch without the task's commits they would undo those. */
async function requireOnBranch(dir: string, branch: string): Promise<void> {
  const git = gitIn(dir, { GIT_DIR: join(dir, '.git') });
  if ((await git.attempt(['merge-base', '--is-ancestor', `refs/heads/${branch}`, 'HEAD'])).code === 1)
    throw new Refusal(`${dir} is not on ${branch}`, [`Run git switch ${branch} there first.`], 'conflict');
}

/** What the clone's git has that its files do not. */
async function onlyInGit(dir: string, main: string): Promise<string[]> {
  const git = gitIn(dir, { GIT_DIR: join(dir, '.git') });
  const [commits, status] = await Promise.all([
    git.attempt(['rev-list', '-1', '--branches', '--glob=refs/stas[h]', '--not', 'HEAD', `refs/heads/${main}`]),
    git.attempt(['status', '--porcelain', '--ignore-submodules']),
  ]);
  return [
    ...(commits.stdout === '' && commits.code === 0 ? [] : ['a stash or another branch']),
    ...(/^[AMR][MD] /m.test(status.stdout) ? ['staged changes that the files lack'] : []),
  ];
}

async function saveOutput({ root, warn }: Runtime, id: string): Promise<SavedByHand> {
  const { commit, leftOut } = await changedOutput(root, outputFolder(id), teamRedactor(root));
  for (const file of leftOut) warn(`Not committed: ${file}`);
  return { changed: commit.map((path) => relative(outputFolder(id), path)), output: commit, putAway: async () => {} };
}

/** Saves the owner's files to the task's branch. Null if they have no folder for it. Safe to repeat. */
export async function saveTaken(runtime: Runtime, id: string): Promise<SavedByHand | null> {
  const { root, warn } = runtime;
  const view = await openView(root);
  const task = liveTask(view, id);
  const name = projectOf(task, view.team.settings);
  if (isFinished(task)) return null;
  if (name === null) return task.claimedBy !== null || task.status === 'blocked' ? saveOutput(runtime, id) : null;
  const dir = takenFolder(root, name, id);
  if (!existsSync(dir)) return null;
  const [project, saving] = await Promise.all([openProject(view.team, name), savingOf(root, task)]);
  await requireOnBranch(dir, saving.branch.name);
  const before = readState(dir)?.saved.tree;
  const saved = await saveCheckout(project, dir, saving);
  const after = readState(dir)?.saved.tree;
  if (saved === null || !before || !after) {
    const putAway = async (): Promise<void> => {
      await removeUnsaved(dir);
      warn(`Nothing could be saved from ${dir}. If it held work, it is now beside that, in a folder named .aside`);
    };
    return { changed: [], output: [], putAway };
  }
  const left = [...saved.left.ignored, ...saved.left.submodules, ...(await onlyInGit(dir, branchName(project)))];
  const putAway = async (): Promise<void> => {
    // Never deleted at once: it has the owner's own commits, and an editor may still be open in it.
    const ending = `.${left.length > 0 ? 'aside' : 'kept'}-${Date.now()}`;
    await removeCheckout(dir, ending);
    if (left.length > 0) warn(`Not on the branch, and kept in ${dir}${ending}: ${left.slice(0, 10).join(', ')}`);
  };
  return { changed: await pathsBetween(gitIn(project.path), before, after), output: [], putAway };
}
