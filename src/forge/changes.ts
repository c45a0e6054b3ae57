// What merging a task's change would do to the project's branch. The merge is tried, so no shape of history can hide a change.
import type { TwoTrees } from './changed-files.ts';
import { openRepository, type Project } from './project.ts';
import { pathsBetween } from './project-git.ts';
import { mergeChange } from './rebase.ts';
import type { Change } from './task-branch.ts';

/** From the repository's top, with both ends of a rename. Empty if the change is merged, or there is none. */
export async function changedPaths(project: Project, change: Change): Promise<string[]> {
  const { git, from, to } = await treesOf(project, change);
  return pathsBetween(git, from, to);
}

/** A merge that conflicts has markers that the author never wrote, so then the change is shown on its own base. */
export async function treesOf(project: Project, change: Change): Promise<TwoTrees> {
  const { git, tip } = await openRepository(project);
  const { tree, sides } = await mergeChange(git, tip, change);
  return sides.length === 0 ? { git, from: tip, to: tree } : { git, from: change.base, to: change.tree };
}

export async function diffOf(project: Project, change: Change, maxBytes: number): Promise<string> {
  return (await import('./describe-change.ts')).describeChange(await treesOf(project, change), maxBytes);
}
