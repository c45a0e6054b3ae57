// What merging a commit would do to the project's branch. The merge is tried, so no shape of history can hide a change.
import type { TwoTrees } from './changed-files.ts';
import { openRepository, type Project } from './project.ts';
import { mergeTrees, pathsBetween } from './project-git.ts';

/** From the repository's top, with both ends of a rename. Empty if the commit is merged or changes nothing. */
export async function changedPaths(project: Project, commit: string): Promise<string[]> {
  const { git, tip } = await openRepository(project);
  const { tree, conflicts } = await mergeTrees(git, tip, commit);
  return [...new Set([...(await pathsBetween(git, tip, tree)), ...conflicts])].sort();
}

/** A merge that conflicts has markers that the author never wrote, so then the commit's own changes are shown. */
export async function treesOf(project: Project, commit: string): Promise<TwoTrees> {
  const { git, tip } = await openRepository(project);
  const { tree, clean } = await mergeTrees(git, tip, commit);
  if (clean) return { git, from: tip, to: tree };
  return { git, from: (await git.attempt(['merge-base', tip, commit])).stdout.trim() || tip, to: commit };
}

export async function diffOf(project: Project, commit: string, maxBytes: number): Promise<string> {
  return (await import('./describe-change.ts')).describeChange(await treesOf(project, commit), maxBytes);
}
