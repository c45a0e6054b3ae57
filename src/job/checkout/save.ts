// From a checkout's files to the task's branch.
import { cpSync, existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { openRepository, type Project, type Repository } from '../../forge/project.ts';
import { nulSeparated, resolveNames } from '../../forge/project-git.ts';
import { rebasedTree } from '../../forge/rebase.ts';
import {
  type BranchState,
  type Change,
  commitChange,
  moveBranch,
  readBranch,
  type Saving,
} from '../../forge/task-branch.ts';
import { readText } from '../../os/files.ts';
import type { SavedWork } from '../job.ts';
import { keepAdded } from './added-submodules.ts';
import { baseOfFiles } from './clone-history.ts';
import { entryAt, type FoundWork, findWork, isReallyAt } from './find-work.ts';
import { readState, type State, writeState } from './state.ts';
import { openTracker, type Tracker, trackerFolder, unlock } from './tracker.ts';

const LONGEST_CHECKPOINT: number = 2 ** 20;

/** Project generators run `git init`. git looks inside such a folder once the index has any file under it. */
async function findWorkInNested(tracker: Tracker, state: State): Promise<FoundWork> {
  for (const opened = new Set<string>(); ; ) {
    const found = await findWork(tracker, state);
    const nested = found.changed.filter((path) => path.endsWith('/') && !opened.has(path));
    if (nested.length === 0) return found;
    const empty = await tracker.git.run(['hash-object', '-w', '--stdin']);
    const input = nulSeparated(nested.map((path) => `100644 ${empty}\t${path}.crewtab-placeholder`));
    await tracker.git.run(['update-index', '-z', '--index-info'], { input });
    for (const path of nested) opened.add(path);
  }
}

async function stage({ git, dir }: Tracker, { changed, untracked, moved }: FoundWork): Promise<string> {
  const isPresent = (path: string): boolean => isReallyAt(dir, path) && !entryAt(dir, path)?.isDirectory();
  const feed = async (flags: string[], lines: string[]): Promise<void> => {
    if (lines.length > 0) await git.run(['update-index', '-z', ...flags], { input: nulSeparated(lines) });
  };
  await feed(['--add', '--replace', '--stdin'], changed.filter(isPresent));
  await feed(['--force-remove', '--stdin'], [...changed.filter((path) => !isPresent(path)), ...untracked]);
  await feed(
    ['--index-info'],
    moved.map(({ path, commit }) => `160000 ${commit}\t${path}`),
  );
  return git.run(['write-tree']);
}

function checkpointIn(dir: string, subfolder: string, { branch }: Saving, state: State): string | null {
  const name = `workspace/${posix.basename(branch.name)}-progress.md`;
  const path = [posix.join(subfolder, name), name].find((each) => isReallyAt(dir, each));
  const file = path === undefined ? null : entryAt(dir, path);
  const isNew = file?.isFile() && file.mtimeMs >= state.openedAt && file.size <= LONGEST_CHECKPOINT;
  return path && isNew ? readText(join(dir, path)) : null;
}

/** Null unless the folder is this task's checkout of this repository. */
export async function ownState({ git }: Repository, dir: string, workId: string | null): Promise<State | null> {
  const state = existsSync(dir) && existsSync(join(trackerFolder(dir), 'index')) ? readState(dir) : null;
  if (state === null || state.workId !== workId) return null;
  return (await resolveNames(git, [state.saved.commit]))[0] ? state : null;
}

/** Moves the branch on from the work `before` to the work that is `saved` now, and returns what it then holds. */
export async function addToBranch(
  repository: Repository,
  saving: Saving,
  branch: BranchState,
  before: Change,
  saved: Change,
): Promise<Change> {
  const { git } = repository;
  let change = branch.change === null || branch.at === before.commit ? saved : branch.change;
  if (saved.tree !== before.tree && change !== saved) {
    // Someone has added to the branch. Both are kept, as conflicts where they disagree.
    const since = saved.base === before.base ? await commitChange(git, saving, before.commit, saved.tree) : saved;
    change = await commitChange(git, saving, change.base, (await rebasedTree(repository, change.commit, since)).tree);
  }
  if (change.commit !== branch.at) await moveBranch(repository, saving.branch, branch, change.commit);
  return change;
}

/** What a save would commit now. It moves no branch and changes nothing of the checkout's, so the agent may be at work. */
export async function previewSave(repository: Repository, dir: string, saving: Saving): Promise<Change | null> {
  const { git } = repository;
  const state = readState(dir);
  if (!state?.ready) return null;
  const tracker = openTracker(dir, join(trackerFolder(dir), 'preview'), repository);
  cpSync(join(trackerFolder(dir), 'index'), join(tracker.folder, 'index'), { preserveTimestamps: true });
  const tree = await stage(tracker, await findWorkInNested(tracker, state));
  if (tree === state.saved.tree) return state.saved;
  return commitChange(git, saving, await baseOfFiles(git, dir, state, tree), tree);
}

/** For a checkout whose agent is at work. */
export async function saveSoFar(project: Project, dir: string, saving: Saving): Promise<void> {
  const repository = await openRepository(project);
  const [soFar, state] = [await previewSave(repository, dir, saving), readState(dir)];
  if (soFar === null || state === null) return;
  const before = state.soFar ?? state.saved;
  if (soFar.tree === before.tree) return;
  await addToBranch(repository, saving, await readBranch(repository, saving.branch, true), before, soFar);
  writeState(dir, { ...state, soFar });
}

export async function saveFiles(repository: Repository, dir: string, saving: Saving, state: State): Promise<SavedWork> {
  const { git } = repository;
  const tracker = openTracker(dir, trackerFolder(dir), repository);
  unlock(tracker);
  const [found, branch] = await Promise.all([
    findWorkInNested(tracker, state),
    readBranch(repository, saving.branch, true),
  ]);
  const tree = await stage(tracker, found);
  const before = state.saved;
  const isChanged = tree !== before.tree;
  const added = found.moved.filter(({ path }) => !state.submodules.some((each) => each.path === path));
  for (const { path, commit } of added) await keepAdded(dir, path, commit);
  const saved = isChanged ? await commitChange(git, saving, await baseOfFiles(git, dir, state, tree), tree) : before;
  const change = await addToBranch(repository, saving, branch, state.soFar ?? before, saved);
  const made = Object.entries(state.made).filter(([path]) => !found.changed.includes(path));
  // The next session's `.git` is new, so an added submodule has to be checked out again.
  const adopted = added.length > 0 && { submodules: [...state.submodules, ...added], inputs: '' };
  const next: State = {
    ...state,
    ...adopted,
    saved,
    soFar: undefined,
    left: found.left,
    made: Object.fromEntries(made),
  };
  if (JSON.stringify(next) !== JSON.stringify(state)) writeState(dir, next);
  return {
    ...change,
    left: { ...found.left, shelved: found.shelved },
    checkpoint: checkpointIn(dir, repository.subfolder, saving, state),
  };
}

/** Null if the folder holds nothing of the task's to save. No process of the task may be alive. Safe to repeat. */
export async function saveCheckout(project: Project, dir: string, saving: Saving): Promise<SavedWork | null> {
  if (!existsSync(dir)) return null;
  const repository = await openRepository(project);
  const state = await ownState(repository, dir, saving.branch.workId);
  return state?.ready ? saveFiles(repository, dir, saving, state) : null;
}
