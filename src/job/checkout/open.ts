// job/checkout/: clones of a project. A task's lasts from one session to the next, and can be deleted once it is saved.
import { mkdirSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { branchName, openRepository, type Project, type Repository } from '../../forge/project.ts';
import { treeOf } from '../../forge/project-git.ts';
import { type Conflict, rebasedTree } from '../../forge/rebase.ts';
import { type Change, commitChange, moveBranch, readBranch, type Saving } from '../../forge/task-branch.ts';
import { removeFolder } from '../../os/folders.ts';
import { checkOut, refsOf } from './check-out.ts';
import { indexStamp, readRefs, writeCloneFolder } from './clone-folder.ts';
import { copyIn } from './copy-in.ts';
import { isIn, isReallyAt } from './find-work.ts';
import { removeUnsaved } from './remove.ts';
import { ownState, saveFiles } from './save.ts';
import { clearWhatWasMade, noteWhatWasMade } from './set-apart.ts';
import { setupInputs } from './setup-inputs.ts';
import { firstState, readState, type State, writeState } from './state.ts';
import { openTracker, trackerFolder } from './tracker.ts';

/** The branch, in the clone, that has the commits of a session which ended somewhere else. */
export const LAST_SESSION: string = 'last-session';

export interface Checkout {
  dir: string;
  /** The project's folder in it. */
  cwd: string;
  change: Change;
  /** It holds something that an agent wrote. */
  hasWork: boolean;
  conflicts: Conflict[];
  /** The last session ended away from the task's branch. */
  strayed: boolean;
  needsSetup: boolean;
  /** From here on, what changes in the files is the agent's work. */
  handOver(isSetUp: boolean): Promise<void>;
}

/** What the folder has to give is saved first. Null if it is not this task's checkout. */
async function takeOver(repository: Repository, dir: string, saving: Saving): Promise<State | null> {
  const state = await ownState(repository, dir, saving.branch.workId);
  if (state?.ready) await saveFiles(repository, dir, saving, state);
  if (state !== null) return readState(dir);
  await removeUnsaved(dir);
  return null;
}

/** Makes the project's tip the task's base. */
async function catchUp(
  repository: Repository,
  saving: Saving,
  untouched: string,
): Promise<{ change: Change; conflicts: Conflict[] }> {
  const { git, tip } = repository;
  const branch = await readBranch(repository, saving.branch, true);
  if (branch.change?.base === tip) return { change: branch.change, conflicts: [] };
  const { tree, conflicts } = branch.change
    ? await rebasedTree(repository, tip, branch.change)
    : { tree: untouched, conflicts: [] };
  const change = await commitChange(git, saving, tip, tree);
  await moveBranch(repository, saving.branch, branch, change.commit);
  return { change, conflicts };
}

/** The task's work on the project's tip, in a clone of its own. No process of the task may be alive. */
export async function openCheckout(project: Project, dir: string, saving: Saving): Promise<Checkout> {
  const repository = await openRepository(project);
  const { git, tip, subfolder } = repository;
  const [earlier, refs, untouched] = await Promise.all([
    takeOver(repository, dir, saving),
    refsOf(git, 'refs/tags'),
    treeOf(git, tip),
  ]);
  const { change, conflicts } = await catchUp(repository, saving, untouched);
  const inputs = await setupInputs(project, repository, dir, change.tree);
  const needsSetup = !earlier?.ready || earlier.inputs !== inputs;
  const tracker = openTracker(dir, trackerFolder(dir), repository);
  let state: State = {
    ...(earlier ?? firstState(saving.branch.workId, change)),
    ready: false,
    saved: change,
    openedOn: tip,
    inputs,
  };
  writeState(dir, state);

  const cwd = resolve(dir, subfolder);
  if (needsSetup || earlier.saved.tree !== change.tree) {
    const { submodules, left } = state;
    const kept = submodules.filter(({ path }) =>
      left.submodules.some((each) => isIn([each], path) || isIn([path], each)),
    );
    for (const { path } of submodules.filter((each) => !kept.includes(each))) {
      if (isReallyAt(dir, path)) await removeFolder(join(dir, path));
    }
    if (earlier && needsSetup) await clearWhatWasMade(tracker, state);
    state = { ...state, ...(await checkOut(tracker, repository, change.commit, kept)) };
  }
  const { name } = saving.branch;
  const before = readRefs(join(dir, '.git'));
  const wasAt = before.get(`refs/heads/${name}`);
  const strayed = wasAt !== undefined && wasAt !== before.get('HEAD');
  const branches = {
    [branchName(project)]: tip,
    [name]: change.tree === untouched ? tip : change.commit,
    ...(strayed && { [LAST_SESSION]: wasAt }),
  };
  await writeCloneFolder(tracker, repository, { head: name, branches, refs, config: state.config });
  mkdirSync(cwd, { recursive: true });
  if (needsSetup) copyIn(project, dir, cwd);

  const handOver = async (isSetUp: boolean): Promise<void> => {
    const copies = project.copy.map((path) => posix.join(subfolder, path));
    // Also with no setup: a file that was committed against its own attributes differs as soon as it is checked out.
    const made = await noteWhatWasMade(tracker, state, copies, needsSetup);
    // A file's time comes from a coarser clock, which may lag.
    const handed = { ready: true, openedAt: Date.now() - 20, index: indexStamp(dir), inputs: isSetUp ? inputs : '' };
    writeState(dir, { ...state, ...made, ...handed });
  };
  const hasWork = change.tree !== untouched || state.left.ignored.length + state.left.submodules.length > 0;
  return { dir, cwd, change, hasWork, conflicts, strayed, needsSetup, handOver };
}
