import * as z from 'zod/mini';
import { teamRedactor } from '../../store/read/team.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export interface Diff {
  /** What merging the task's branch would change, what its merge changed or, with no project, its committed files. For a goal, what its parts merged, oldest first. */
  patch: string;
  /** The commit that it was merged as. */
  merged: string | null;
  /** For a task with no project: the files in its folder. */
  files: string[];
}

const MOST_BYTES: number = 200_000;

export const diff = command({
  name: 'diff',
  summary: "Show a task's change, before or after its merge",
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run({ root }, { id }): Promise<Diff> {
    const [{ workOf, workOfGoal }, { describeChange }, view] = await Promise.all([
      import('./work-of.ts'),
      import('../../forge/describe-change.ts'),
      openView(root),
    ]);
    const task = await anyTask(view, id);
    const { changes, merged, output } = await (isGoal(task) ? workOfGoal(view, task) : workOf(view.team, task));
    const patches = await Promise.all(changes.map((trees) => describeChange(trees, MOST_BYTES)));
    return { patch: teamRedactor(root)(patches.join('')), merged, files: output };
  },
});
