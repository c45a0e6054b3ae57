// What a submission would leave behind, or has left undecided.
import { openRepository, type Project } from '../../forge/project.ts';
import { pathsBetween } from '../../forge/project-git.ts';
import { UNDECIDED } from '../../forge/rebase.ts';
import type { Loose } from '../../task/unfinished.ts';
import { entryAt, findWork } from './find-work.ts';
import { readState } from './state.ts';
import { openTracker, trackerFolder } from './tracker.ts';

/** For a checkout that is still in use, so it saves nothing. Null if there is none. */
export async function looseEnds(project: Project, dir: string): Promise<Loose | null> {
  const state = readState(dir);
  if (!state?.ready || entryAt(dir, '.') === null) return null;
  const repository = await openRepository(project);
  const [{ changed, untracked, moved, left, shelved }, earlier] = await Promise.all([
    findWork(openTracker(dir, trackerFolder(dir), repository), state),
    pathsBetween(repository.git, state.saved.base, state.saved.tree),
  ]);
  const paths = [...new Set([...earlier, ...changed])];
  return {
    ...left,
    shelved,
    undecided: paths.filter((path) => path.endsWith(UNDECIDED) && entryAt(dir, path) !== null),
    hasWork: paths.length + untracked.length + moved.length > 0,
  };
}
