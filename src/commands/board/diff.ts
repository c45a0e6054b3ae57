import * as z from 'zod/mini';
import { diffOf } from '../../forge/changes.ts';
import { landedDiff } from '../../forge/landed-diff.ts';
import { keptOutput } from '../../job/output-folder.ts';
import { git } from '../../os/git.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { openProject } from '../../store/read/projects.ts';
import { changeOf } from '../../store/read/task-work.ts';
import { teamRedactor } from '../../store/read/team.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export interface Diff {
  /** What merging the task's branch would change or, once it is merged, what it changed. */
  patch: string;
  /** The commit that it was merged as. */
  merged: string | null;
  /** For a task with no project: the files in its folder. */
  files: string[];
}

const MOST_BYTES: number = 200_000;

async function mergeOf(root: string, task: string): Promise<string | null> {
  const filter = ['--all-match', `--grep=^Task: ${task}$`, '--grep=^Merged: '];
  const format = '--format=%(trailers:key=Task,valueonly,separator=%x20) %(trailers:key=Merged,valueonly)';
  const log = await git(root, ['log', ...filter, format]);
  // The first Task trailer names the task that was merged, and the others those that it unblocked.
  return new RegExp(`^${task} .* ([0-9a-f]{40,64})$`, 'm').exec(log)?.[1] ?? null;
}

export const diff = command({
  name: 'diff',
  summary: "A task's changes to its project",
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run({ root }, { id }): Promise<Diff> {
    const view = await openView(root);
    const task = await anyTask(view, id);
    const name = projectOf(task, view.team.settings);
    if (name === null) {
      const files = (await keptOutput(root, outputFolder(id))).map(({ path }) => `${outputFolder(id)}/${path}`);
      return { patch: '', merged: null, files };
    }
    const project = await openProject(view.team, name);
    const merge = task.status === 'completed' ? await mergeOf(root, id) : null;
    const change = await changeOf(root, project, task);
    const patch = merge
      ? await landedDiff(project, merge, MOST_BYTES)
      : change && (await diffOf(project, change, MOST_BYTES));
    return { patch: teamRedactor(root)(patch ?? ''), merged: merge, files: [] };
  },
});
