// Merging into a project on this machine: first a commit that touches nothing, then one step that lands it.
import { tidyAfterLanding } from './land.ts';
import { type Author, openRepository, type Project } from './project.ts';
import { commitTree, isAncestor, treeOf } from './project-git.ts';
import { conflictedPaths, mergeChange } from './rebase.ts';
import type { Change } from './task-branch.ts';

export type ReadyMerge = { kind: 'ready'; base: string; candidate: string; tree: string };
export type PreparedMerge = { kind: 'merged' } | { kind: 'conflict'; files: string[] } | ReadyMerge;

/** The candidate is what the branch would become: one commit on top of it, or of `onto`, with the change and nothing else. */
export async function prepareMerge(
  project: Project,
  change: Change,
  author: Author,
  message: string,
  onto?: string,
): Promise<PreparedMerge> {
  const repository = await openRepository(project);
  const { git, tip } = repository;
  const base = onto ?? tip;
  const [{ tree, sides }, present, isMerged] = await Promise.all([
    mergeChange(git, base, change),
    treeOf(git, base),
    base !== change.base && isAncestor(git, change.commit, base),
  ]);
  if (isMerged || (tree === present && sides.length === 0)) {
    await tidyAfterLanding(repository);
    return { kind: 'merged' };
  }
  if (sides.length > 0) return { kind: 'conflict', files: conflictedPaths(sides) };
  const candidate = await commitTree(git, tree, [base], author, message, { about: [tree, base] });
  return { kind: 'ready', base, tree, candidate };
}
