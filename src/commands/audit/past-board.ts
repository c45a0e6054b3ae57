import * as z from 'zod/mini';
import { inZone, momentIn } from '../../format/queue/read/in-zone.ts';
import { readDate } from '../../format/queue/read/words/dates.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { queueAgent } from '../../store/files/layout.ts';
import { commitAt, queuesAt } from '../../store/history/past-queues.ts';
import { describeProblem, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { DAY, readDuration, timestamp } from '../../task/time.ts';

export const moment = z.string().check(z.trim(), z.maxLength(100));

const WORDS = new Map([
  ['now', 0],
  ['yesterday', DAY],
]);

function readMoment(spelling: string, now: number, zone: string | undefined): number {
  const ago = WORDS.get(spelling.toLowerCase()) ?? readDuration(spelling.replace(/\s+ago$/i, ''));
  if (ago !== null) return Math.max(0, now - ago);
  const date = readDate(spelling);
  if ('time' in date) return Date.parse(date.zoneless ? momentIn(date.time, zone) : date.time);
  const cause = date.fault === 'ambiguous' ? 'could be day first or month first' : 'is not a time';
  const help =
    'Examples: 2026-04-11T21:15Z, "April 11, 2026 9pm +02:00", "8h ago". A time with no zone is the team\'s.';
  throw new Refusal(`--at: "${spelling}" ${cause}`, [help], 'usage');
}

/** The tasks as the last commit before that time has them. */
export async function pastTasks(
  runtime: Runtime,
  spelling: string,
  withArchives: boolean,
  zone: string | undefined,
): Promise<Task[]> {
  const time = readMoment(spelling, runtime.now(), zone);
  const commit = await commitAt(runtime.root, time);
  if (commit === null) {
    runtime.warn(`The team's history starts after ${timestamp(time)}.`);
    return [];
  }
  runtime.warn(`The board at ${timestamp(time)}, from commit ${commit.slice(0, 8)}:`);
  const queues = await queuesAt(runtime.root, commit, ({ path }) => withArchives || queueAgent(path) !== null);
  const errors = queues.flatMap(({ problems }) => problems).filter(({ severity }) => severity === 'error');
  for (const problem of errors) runtime.warn(describeProblem({ ...problem, help: [] }));
  return queues.flatMap((queue) => inZone(queue, zone).tasks);
}
