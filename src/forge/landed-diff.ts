import { describeChange } from './describe-change.ts';
import { openRepository, type Project } from './project.ts';

/**
 * What the project's branch gained when it moved to this commit. Only the reflog knows where a fast-forward began, so
 * this is null once git has forgotten.
 */
export async function landedDiff(project: Project, commit: string, most: number): Promise<string | null> {
  const { git } = await openRepository(project);
  const moves = (await git.run(['rev-list', '--walk-reflogs', `refs/heads/${project.branch}`, '--'])).split('\n');
  const before = moves.includes(commit) ? moves[moves.lastIndexOf(commit) + 1] : undefined;
  return before ? describeChange({ git, from: before, to: commit }, most) : null;
}
