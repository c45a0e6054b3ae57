// What a merge changed, and the change that undoes it.
import { Refusal } from '../task/problem.ts';
import type { TwoTrees } from './changed-files.ts';
import { openRepository, type Project } from './project.ts';
import { resolveNames, treeOf } from './project-git.ts';
import { rebasedTree } from './rebase.ts';
import { type Change, commitChange, type Saving } from './task-branch.ts';

/** From where the project's branch was to this commit. Null if the repository no longer has it. */
export async function landedTrees(
  project: Project,
  { commit, onto }: { commit: string; onto: string | null },
): Promise<TwoTrees | null> {
  const { git } = await openRepository(project);
  const [parent] = await resolveNames(git, [`${commit}^`]);
  if (!parent) return null;
  if (onto !== null) return { git, from: onto, to: commit };
  // Format 1 merged several commits by a fast-forward, and only the reflog knows where one began.
  const reflog = project.github
    ? ''
    : await git.run(['rev-list', '--walk-reflogs', `refs/heads/${project.branch}`, '--']);
  const moves = reflog.split('\n');
  const before = moves.includes(commit) ? moves[moves.lastIndexOf(commit) + 1] : undefined;
  return { git, from: before ?? parent, to: commit };
}

/** One change that undoes these merges, which are newest first. It moves no branch. */
export async function undoing(
  project: Project,
  saving: Saving,
  [newest, ...older]: [TwoTrees, ...TwoTrees[]],
): Promise<Change> {
  const repository = await openRepository(project);
  const { git } = repository;
  const inverse = async ({ from, to }: TwoTrees): Promise<Change> =>
    commitChange(git, saving, to, await treeOf(git, from));
  let change = await inverse(newest);
  for (const merge of older) {
    const { tree, conflicts } = await rebasedTree(repository, change.commit, await inverse(merge));
    if (conflicts.length > 0) {
      const cause = `Undoing ${merge.to.slice(0, 12)} conflicts in ${conflicts.map(({ path }) => path).join(', ')}`;
      throw new Refusal(cause, ['Add a task to undo it instead.'], 'conflict');
    }
    change = await commitChange(git, saving, change.base, tree);
  }
  return change;
}
