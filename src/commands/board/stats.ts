import * as z from 'zod/mini';
import { requireOneOf } from '../../rules/known-names.ts';
import { calculateStats, type Question, type Records, type Stats } from '../../schedule/stats-figures.ts';
import { readCache, writeCache } from '../../store/files/cache.ts';
import { readSteps } from '../../store/history/steps.ts';
import { archivedTasks, openView, type View } from '../../store/read/view.ts';
import { readSpending } from '../../store/records/records.ts';
import type { Task } from '../../task/task.ts';
import { duration } from '../../team/values.ts';
import { command } from '../command.ts';
import { name, optional } from '../inputs.ts';
import { warnOfErrors } from './list.ts';

export type { Cost, Figures, Stats } from '../../schedule/stats-figures.ts';

/** A revert stands in an agent's queue, but is the owner's doing. */
const ownWork = (tasks: Task[]): Task[] => tasks.filter(({ reverts }) => reverts === null);

/** Cached for each archive, so that the text of its tasks is not even loaded. */
async function archivedDates(view: View): Promise<Records['tasks']> {
  const { root, settings } = view.team;
  const all: Records['tasks'][] = [];
  for (const archive of view.board.archives) {
    const [name, key] = [`${archive.path} dates`, `${archive.hash} ${settings.timezone}`];
    let dates = readCache<Records['tasks']>(root, name, key);
    if (dates === null) {
      dates = ownWork(await archivedTasks(view, [archive])).map(
        ({ id, agent, status, startedAt, completedAt, blockedAt, blockedReason }) => ({
          id,
          agent,
          status,
          startedAt,
          completedAt,
          blockedAt,
          blockedReason,
        }),
      );
      writeCache(root, name, key, dates);
    }
    all.push(dates);
  }
  return all.flat();
}

/** A task that ended since then counts with all that it cost, so the calls are read from its start. */
function firstStart(tasks: Records['tasks'], since: number): number {
  const ended = tasks.filter(({ completedAt, blockedAt }) => Date.parse(completedAt ?? blockedAt ?? '') >= since);
  return Math.max(
    0,
    ended.reduce((first, { startedAt }) => Math.min(first, Date.parse(startedAt ?? '') || since), since),
  );
}

/** Gathers what the calculation needs. For the last 24 hours: `{ since: now - DAY, now, by: 'day' }`. */
export async function teamStats(view: View, question: Omit<Question, 'timezone'>): Promise<Stats> {
  const { root, settings } = view.team;
  const [steps, archived] = await Promise.all([readSteps(root), archivedDates(view)]);
  const tasks = [...archived.filter(({ id }) => !view.board.byId.has(id)), ...ownWork(view.board.tasks)];
  const spending = readSpending(view.files, firstStart(tasks, question.since ?? 0));
  if (question.agent !== undefined) {
    const past = [...tasks, ...spending].map(({ agent }) => agent);
    requireOneOf('agent', question.agent, [...new Set([...settings.agents, ...past])]);
  }
  const timezone = settings.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return calculateStats({ agents: settings.agents, tasks, steps, spending }, { ...question, timezone });
}

export const stats = command({
  name: 'stats',
  summary: 'Show throughput, cycle time, time blocked, rejection rate, and cost for each merged task',
  callers: 'anyone',
  input: z.strictObject({
    agent: optional(name, "Only this agent's"),
    since: optional(duration, 'How far back, as in 24h or 4w (default: from the beginning)'),
    by: optional(z.enum(['day', 'week']), 'The period of the series: day (the default) or week'),
  }),
  async run(context, { agent, since, by = 'day' }): Promise<Stats> {
    const view = await openView(context.root);
    const now = context.now();
    warnOfErrors(context, view);
    return teamStats(view, { agent, since: since === undefined ? null : Math.max(0, now - since), now, by });
  },
});
