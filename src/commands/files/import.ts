import * as z from 'zod/mini';
import type { ImportPlan } from '../../format/import/plan-import.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { chooseProject } from '../../rules/tasks/references.ts';
import { hashOf } from '../../store/files/cache.ts';
import { queuePath } from '../../store/files/layout.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { highestIdInHistory } from '../../store/git/id-history.ts';
import { archivedTasks, openView, type View } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, name, optional, text } from '../inputs.ts';
import { readSource } from './import-source.ts';

export interface ImportReport extends Pick<ImportPlan, 'skipped' | 'warnings'> {
  agent: string;
  dryRun: boolean;
  tasks: (Pick<Task, 'id' | 'title' | 'status' | 'dependsOn' | 'blockedReason'> & { oldId: string | null })[];
  /** The file that keeps the text that belongs to no task. */
  otherText: string | null;
}

export const importTasks = command({
  name: 'import',
  summary: 'Bring in tasks from a markdown file, Backlog.md, task-master or the JSON of gh issue list',
  callers: ['owner'],
  input: z.strictObject({
    file: described(text, 'The file or folder. It is only read'),
    agent: described(name, 'Whose queue they go to'),
    project: optional(text, 'The project that they are in, or none. Needed if the team has several'),
    dryRun: optional(z.boolean(), 'Show what would come in, and change nothing'),
    again: optional(z.boolean(), 'Also bring in tasks that an earlier import brought in'),
  }),
  async run(context, { file, agent, project = null, dryRun = false, again = false }): Promise<ImportReport> {
    const format = await import('../../format/import/index.ts');
    const source = readSource(format, context.root, file);
    const restPath = `records/imports/${source.name.replace(/\.md$/i, '').replace(/[^\w-]+/g, '-')}-${hashOf(source.rest).slice(0, 8)}.md`;
    const planner = async (view: View): Promise<(firstNumber: number) => ImportPlan> => {
      requireAgent(agent, view.team.settings);
      const existing = again ? [] : [...(await archivedTasks(view)), ...view.board.tasks];
      const known = {
        source: source.name,
        project: chooseProject(view, project),
        existing,
        now: timestamp(context.now()),
      };
      return (firstNumber) => format.planImport(source.tasks, { ...known, firstNumber });
    };
    const report = ({ tasks, skipped, warnings }: ImportPlan): ImportReport => ({
      agent,
      dryRun,
      tasks: tasks.map(({ id, oldId, fields: { title, status, dependsOn, blockedReason } }) => {
        return { id, oldId, title, status, dependsOn, blockedReason };
      }),
      skipped,
      warnings,
      otherText: source.rest !== '' && tasks.length > 0 ? restPath : null,
    });

    if (dryRun) {
      const view = await openView(context.root);
      const plan = (await planner(view))(Math.max(await highestIdInHistory(context.root), view.board.highestId) + 1);
      // It is refused where the import itself would be.
      format.writeTasks(view.files.read(queuePath(agent)) ?? '', plan.tasks, view.queues.blocksOf(queuePath(agent)));
      return report(plan);
    }
    return change(context, async (tx) => {
      const planFrom = await planner(tx);
      const trial = planFrom(1);
      const plan = planFrom(await tx.takeNumbers(trial.tasks.length));
      if (plan.tasks.length === 0) return report(plan);
      await tx.splice(queuePath(agent), (_, queue, blocks) => format.writeTasks(queue, plan.tasks, blocks));
      if (source.rest !== '') tx.files.write(restPath, `${source.rest}\n`);
      const ids = plan.tasks.map(({ id }) => id);
      const trailers = ids.map((id): [string, string] => ['Task', id]);
      await tx.commit({
        actor: context.actor,
        what: `${listIds(ids)}: imported for ${agent}`,
        body: `From ${source.name}`,
        trailers,
      });
      return report(plan);
    });
  },
});
