import * as z from 'zod/mini';
import { teamRedactor } from '../../store/read/team.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export interface Diff {
  /** What merging the task's branch would change, what its merge changed or, with no project, its committed files. */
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
    const [{ workOf }, { describeChange }, view] = await Promise.all([
      import('./work-of.ts'),
      import('../../forge/describe-change.ts'),
      openView(root),
    ]);
    const { changes, merged, output } = await workOf(view.team, await anyTask(view, id));
    const patches = await Promise.all(changes.map((trees) => describeChange(trees, MOST_BYTES)));
    return { patch: teamRedactor(root)(patches.join('')), merged, files: output };
  },
});
