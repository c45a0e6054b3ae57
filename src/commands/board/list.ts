import * as z from 'zod/mini';
import { requireOneOf } from '../../rules/known-names.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { archivedTasks, openView, type View } from '../../store/read/view.ts';
import { isGoal, type Progress, progressOf } from '../../task/goal.ts';
import { describeProblem } from '../../task/problem.ts';
import { isFinished, STATUSES, type Task } from '../../task/task.ts';
import { moment, pastTasks } from '../audit/past-board.ts';
import { command } from '../command.ts';
import { name, optional } from '../inputs.ts';

/** A task that cannot be read is never left out in silence. */
export function warnOfErrors(runtime: Runtime, { team, board }: View): void {
  for (const problem of [...team.problems, ...board.problems])
    if (problem.severity === 'error') runtime.warn(describeProblem(problem));
}

const status = z.pipe(
  z.pipe(
    z.string(),
    z.transform((spelling: string): string =>
      spelling
        .trim()
        .toLowerCase()
        .replace(/[\s_]+/g, '-'),
    ),
  ),
  z.enum(STATUSES),
);

/** A goal has its progress. */
export type ListedTask = Task & { progress?: Progress };

export const list = command({
  name: 'list',
  summary: 'List the open tasks',
  callers: 'anyone',
  input: z.strictObject({
    agent: optional(name, "Only this agent's"),
    status: optional(status, `Only those that are: ${STATUSES.join(', ')}`),
    all: optional(z.boolean(), 'Finished and archived tasks too'),
    at: optional(moment, "The board as it was then: a date and time (the team's if it has no zone), or a duration ago"),
  }),
  async run(context, { agent, status, all = false, at }): Promise<ListedTask[]> {
    const view = await openView(context.root);
    const isOwn = (place: { agent: string }): boolean => agent === undefined || place.agent === agent;
    const archived = all && at === undefined ? await archivedTasks(view, view.board.archives.filter(isOwn)) : [];
    const tasks =
      at === undefined
        ? [...view.board.tasks, ...archived]
        : await pastTasks(context, at, all, view.team.settings.timezone);
    const agents = [...new Set([...view.team.settings.agents, ...tasks.map((task) => task.agent)])];
    if (agent !== undefined) requireOneOf('agent', agent, agents);
    if (at === undefined) warnOfErrors(context, view);
    return tasks
      .filter((task) => isOwn(task) && (status === undefined ? all || !isFinished(task) : task.status === status))
      .sort((a, b) => agents.indexOf(a.agent) - agents.indexOf(b.agent) || a.priority - b.priority)
      .map((task) => (isGoal(task) && at === undefined ? { ...task, progress: progressOf(task, view.board) } : task));
  },
});
