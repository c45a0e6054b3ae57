// Where a task's work is now: on its branch, in its project's history, or in its folder.
import type { TwoTrees } from '../../forge/changed-files.ts';
import { treesOf } from '../../forge/changes.ts';
import { landedTrees } from '../../forge/landed.ts';
import { gitIn, pathsBetween, resolveNames } from '../../forge/project-git.ts';
import { keptOutput } from '../../job/output-folder.ts';
import { mergesOfParts } from '../../rules/goals/merged-parts.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { readMerges } from '../../store/history/merges.ts';
import { openProject } from '../../store/read/projects.ts';
import { branchOf, changeOf } from '../../store/read/task-work.ts';
import type { Team } from '../../store/read/team.ts';
import type { View } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';

export interface TaskWork {
  /** While it has one. */
  branch: string | null;
  /** The latest commit that it was merged as, unless its branch has newer work. */
  merged: string | null;
  /** Oldest first. A task that was reopened may have been merged several times. */
  changes: TwoTrees[];
  /** For a task with no project: the files in its folder, from the team's root. */
  output: string[];
}

async function outputOf(root: string, id: string): Promise<TaskWork> {
  const folder = outputFolder(id);
  const output = (await keptOutput(root, folder)).map(({ path }) => `${folder}/${path}`);
  const work: TaskWork = { branch: null, merged: null, changes: [], output };
  if (output.length === 0) return work;
  const git = gitIn(root);
  const [to] = await resolveNames(git, [`HEAD:./${folder}`]);
  if (!to) return work;
  return { ...work, changes: [{ git, from: await git.run(['hash-object', '-t', 'tree', '/dev/null']), to }] };
}

export async function workOf(team: Team, task: Task): Promise<TaskWork> {
  const { root } = team;
  const name = projectOf(task, team.settings);
  if (name === null) return outputOf(root, task.id);
  const project = await openProject(team, name);
  const change = await changeOf(root, project, task);
  const branch = change && (await branchOf(root, task)).name;
  const all = change && task.status !== 'completed' ? [] : await readMerges(root, task.id);
  const [latest] = all;
  if (!latest) return { branch, merged: null, changes: change ? [await treesOf(project, change)] : [], output: [] };
  const merges = all.filter((merge) => merge === latest || !merge.reverted).reverse();
  const changes = await Promise.all(merges.map((merge) => landedTrees(project, merge)));
  return { branch, merged: latest.commit, changes: changes.filter((trees) => trees !== null), output: [] };
}

/** A goal's work is what its parts have merged. */
export async function workOfGoal(view: View, goal: Task): Promise<TaskWork> {
  const merges = (await mergesOfParts(view, goal)).reverse();
  const changes = await Promise.all(
    merges.map(async (merge) => landedTrees(await openProject(view.team, merge.project), merge)),
  );
  return { branch: null, merged: null, changes: changes.filter((trees) => trees !== null), output: [] };
}

export async function filesOf({ changes, output }: TaskWork): Promise<string[]> {
  if (output.length > 0) return output;
  return [...new Set((await Promise.all(changes.map(({ git, from, to }) => pathsBetween(git, from, to)))).flat())];
}
