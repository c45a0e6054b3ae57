import { landedTrees, undoing } from '../../forge/landed.ts';
import { openRepository } from '../../forge/project.ts';
import { treeOf } from '../../forge/project-git.ts';
import { commitChange, moveBranch, readBranch } from '../../forge/task-branch.ts';
import type { Merge } from '../../store/history/merges.ts';
import { openProject } from '../../store/read/projects.ts';
import { savingOf } from '../../store/read/task-work.ts';
import type { Team } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';

/**
 * Gives the revert its branch, and returns the commit. The task gets its work back on its own branch, so that its
 * author mends that and does not begin again.
 */
export async function writeRevert(team: Team, revert: Task, task: Task, merges: Merge[]): Promise<string> {
  const project = await openProject(team, revert.project ?? '');
  const landed = await Promise.all(merges.map((merge) => landedTrees(project, merge)));
  const [newest, ...older] = landed.filter((trees) => trees !== null);
  if (newest === undefined || landed.includes(null)) {
    const cause = `${project.name} no longer has ${merges[landed.indexOf(null)]?.commit}, which ${task.id} was merged as`;
    throw new Refusal(cause, ['Add a task to undo it instead.'], 'conflict');
  }
  const repository = await openRepository(project);
  const { git } = repository;
  const [forRevert, forTask] = await Promise.all([savingOf(team.root, revert), savingOf(team.root, task)]);
  const undo = await undoing(project, forRevert, [newest, ...older]);
  await moveBranch(repository, forRevert.branch, await readBranch(repository, forRevert.branch), undo.commit);

  const own = await readBranch(repository, forTask.branch);
  if (own.change === null) {
    const tree = await treeOf(git, newest.to);
    const work = await commitChange(git, forTask, older.length === 0 ? newest.from : undo.commit, tree);
    await moveBranch(repository, forTask.branch, own, work.commit);
  }
  return undo.commit;
}
