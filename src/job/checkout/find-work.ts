// Which of a checkout's files are the agent's work, and which of those no commit can hold. It changes nothing.
import { existsSync, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode, hashFile } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { indexStamp, isCopyOfRepository, isWorktree } from './clone-folder.ts';
import { shelvedIn } from './clone-history.ts';
import type { LeftBehind, State } from './state.ts';
import { submoduleChanges } from './submodule-changes.ts';
import { type Differences, differences, isWithin, type Tracker } from './tracker.ts';

export const INSTALLED: RegExp = /^(.*?\/)?(node_modules|\.?venv)\//;
/** What running a project's tools leaves, and nobody would miss. */
const LITTER: RegExp =
  /(^|\/)(node_modules|\.?venv|__pycache__|\.?coverage|\.nyc_output|\.(\w+_|eslint)?cache|target|\.tox|\.next|\.turbo|\.gradle|\.DS_Store|[^/]+\.(pyc|tsbuildinfo|egg-info))\/?$/;
/** An agent may keep its checkpoint where the team's files have it. */
export const CHECKPOINT: RegExp = /(^|\/)workspace\/TASK-\d+-progress\.md$/;

export interface FoundWork {
  /** To be staged as they are on disk, or as deleted. A repository inside the checkout ends in a slash. */
  changed: string[];
  /** Taken out of git, and kept on disk. */
  untracked: string[];
  moved: { path: string; commit: string }[];
  left: LeftBehind;
  shelved: string[];
}

export function entryAt(dir: string, path: string): Stats | null {
  try {
    return lstatSync(join(dir, path));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** No link leads to it. */
export const isReallyAt = (dir: string, path: string): boolean =>
  entryAt(dir, path) !== null && realPath(dirname(join(dir, path))) === dirname(join(realPath(dir), path));

export function contentOf(dir: string, path: string): string {
  const entry = entryAt(dir, path);
  if (entry?.isSymbolicLink()) return `link ${readlinkSync(join(dir, path))}`;
  if (entry?.isFile()) return `file ${entry.mode & 0o100} ${hashFile(join(dir, path))}`;
  return entry ? 'folder' : 'none';
}

export const isIn = (entries: string[], path: string): boolean => entries.some((entry) => isWithin(path, entry));

/** What the agent told its own git: `add -f`, `rm --cached` and `sparse-checkout`. The index is read as data. */
async function intentions(
  { git, dir }: Tracker,
  state: State,
  { ignored }: Differences,
): Promise<{ forced: string[]; untracked: string[]; hidden: Set<string> }> {
  const nothing = { forced: [], untracked: [], hidden: new Set<string>() };
  if ([state.index, ''].includes(indexStamp(dir))) return nothing;
  const [theirs, trackedYetIgnored] = await Promise.all([
    git.attempt(['ls-files', '-z', '-t'], { env: { GIT_INDEX_FILE: join(dir, '.git/index') } }),
    git.list(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
  ]);
  if (theirs.code !== 0) return nothing;
  const entries = theirs.stdout.split('\0').filter(Boolean);
  const staged = new Set(entries.map((entry) => entry.slice(2)));
  const skipped = entries.filter((entry) => entry.startsWith('S')).map((entry) => entry.slice(2));
  return {
    forced: [...staged].filter((path) => isIn(ignored, path) && isReallyAt(dir, path)),
    untracked: trackedYetIgnored.filter((path) => !staged.has(path)),
    hidden: new Set(skipped.filter((path) => entryAt(dir, path) === null)),
  };
}

async function addedSubmodules({ git, dir }: Tracker, changed: string[]): Promise<string[]> {
  const repositories = changed.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
  if (repositories.length === 0 || !existsSync(join(dir, '.gitmodules'))) return [];
  const { stdout } = await git.attempt(['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$']);
  return repositories.filter((path) => stdout.includes(`\n${path}\0`));
}

/** The files in these ignored folders, less what nobody would miss. */
export async function filesInIgnored({ git }: Tracker, ignored: string[]): Promise<string[]> {
  const folders = ignored.filter((path) => path.endsWith('/') && !LITTER.test(path));
  if (folders.length === 0) return [];
  const files = await git.list(['ls-files', '-z', '--others', '--', ...folders]);
  return files.filter((path) => !path.split('/').some((name) => LITTER.test(name)));
}

/** git lists the files of a worktree whose repository has gone or moved. They are named by its folder all the same. */
function withWorktreesWhole(dir: string, paths: string[]): string[] {
  const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  const worktrees = [...new Set(paths.flatMap(foldersOf))].filter((folder) => isWorktree(join(dir, folder)));
  return [...new Set(paths.map((path) => worktrees.find((folder) => isWithin(path, folder)) ?? path))];
}

export async function findWork(tracker: Tracker, state: State): Promise<FoundWork> {
  const { dir } = tracker;
  const seen = await differences(tracker);
  const [{ forced, untracked, hidden }, added] = await Promise.all([
    intentions(tracker, state, seen),
    addedSubmodules(tracker, seen.changed),
  ]);
  const mayBeWork = (path: string): boolean => !isIn(state.neverWork, path) && !CHECKPOINT.test(path);
  const isWork = (path: string): boolean => {
    if (!mayBeWork(path) || hidden.has(path)) return false;
    if (Object.hasOwn(state.made, path)) return state.made[path] !== contentOf(dir, path);
    // It was ignored when setup made it.
    return !isIn(state.madeIgnored, path) || (entryAt(dir, path)?.mtimeMs ?? Infinity) > state.setUpAt;
  };
  const submodules = [...state.submodules, ...added.map((path) => ({ path, commit: '' }))].filter(
    ({ path }) => entryAt(dir, path)?.isDirectory() && isReallyAt(dir, path),
  );
  const paths = submodules.map(({ path }) => path);
  const moved: FoundWork['moved'] = [];
  const edited: string[] = [];
  for (const submodule of submodules) {
    const { path } = submodule;
    const { changed, movedTo, unpublished } = await submoduleChanges(dir, submodule);
    const isOutermost = !paths.some((other) => other !== path && isWithin(path, other));
    if (movedTo !== null && isOutermost && state.made[path] !== movedTo) moved.push({ path, commit: movedTo });
    if (unpublished || changed.some(isWork)) edited.push(path);
  }
  const unsaved = seen.ignored.filter((path) => mayBeWork(path) && !LITTER.test(path));
  // A folder is named as a whole, unless some of its files are setup's or were forced.
  const mixed = unsaved.filter((path) => isIn(state.madeIgnored, path) || forced.some((each) => isWithin(each, path)));
  const madeInside = new Set(state.madeInside);
  const ignored = [
    ...unsaved.filter((path) => !mixed.includes(path)),
    ...(await filesInIgnored(tracker, mixed)).filter((path) => !madeInside.has(path) && mayBeWork(path)),
  ].filter((path) => !forced.includes(path));
  const own = withWorktreesWhole(
    dir,
    seen.changed.filter((path) => !isIn(paths, path) && isWork(path)),
  );
  const copies = own.filter((path) => path.endsWith('/') && isCopyOfRepository(join(dir, path)));
  const changed = [...own.filter((path) => !copies.includes(path)), ...forced.filter(mayBeWork)];
  const left = { ignored, submodules: [...edited, ...copies] };
  return { changed, untracked, moved, left, shelved: await shelvedIn(tracker.git, dir, state) };
}
