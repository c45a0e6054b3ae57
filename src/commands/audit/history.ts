import * as z from 'zod/mini';
import { type Revision, taskRevisions, type Version } from '../../store/history/revisions.ts';
import { Refusal } from '../../task/problem.ts';
import { type Task, taskFields } from '../../task/task.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export interface FieldChange {
  field: string;
  from: unknown;
  to: unknown;
}

export interface TaskEvent {
  commit: string;
  at: string;
  by: string;
  /** A person changed the file itself, with no command. */
  byHand: boolean;
  what: string;
  why: string | null;
  /** What became of the task as a whole. */
  effect: 'created' | 'deleted' | 'made unreadable' | 'mended' | null;
  changes: FieldChange[];
  session: string | null;
  /** What the session that ended here cost. Null if none did. */
  usd: number | 'unknown' | null;
  merged: string | null;
}

export interface TaskHistory {
  id: string;
  title: string | null;
  events: TaskEvent[];
  /** `usd` adds up the sessions whose cost is known, and is null if there were sessions and none is. */
  cost: { usd: number | null; sessions: number; unknown: number };
}

const isTask = (version: Version): version is Task => version !== null && version !== 'unreadable';

function fieldChanges(before: Task | null, after: Task): FieldChange[] {
  const blank = { ...taskFields.parse({ title: after.title }), title: null, status: null, comments: [], notes: '' };
  const old = new Map<string, unknown>(Object.entries(before ?? { ...blank, path: after.path }));
  return Object.entries(after)
    .filter(([field]) => field !== 'id' && field !== 'line')
    .map(([field, to]): FieldChange => ({ field, from: old.get(field) ?? null, to }))
    .filter(({ from, to }) => JSON.stringify(from) !== JSON.stringify(to));
}

function effectOf({ before, after }: Revision): TaskEvent['effect'] {
  if (before === after) return null;
  if (after === null) return 'deleted';
  if (after === 'unreadable') return 'made unreadable';
  if (before === 'unreadable') return 'mended';
  return before === null ? 'created' : null;
}

function eventOf(id: string, revision: Revision, lastReadable: Task | null): TaskEvent {
  const { commit, at, author, subject, body, trailers, before, after } = revision;
  const values = (key: string): string[] => trailers.flatMap(([name, value]) => (name === key ? [value] : []));
  const byHand = values('Actor').length === 0;
  // One task's commit also names those that it unblocks, and its cost and merge are not theirs.
  const session = values('Session').find((name) => !byHand && name.includes(`-${id}-`)) ?? null;
  const [cost] = session === null ? [] : values('Cost');
  const dollars = /^\$(\d+(?:\.\d+)?)$/.exec(cost ?? '')?.[1];
  return {
    commit,
    at,
    by: author,
    byHand,
    what: subject,
    why: body || null,
    effect: effectOf(revision),
    changes: isTask(after) ? fieldChanges(before === 'unreadable' ? lastReadable : before, after) : [],
    session,
    usd: cost === undefined ? null : dollars === undefined ? 'unknown' : Number(dollars),
    merged: values('Task')[0] === id ? (values('Merged')[0] ?? null) : null,
  };
}

function totalCost(events: TaskEvent[]): TaskHistory['cost'] {
  // A session that has started and not ended has a cost too, which is not known yet. The gate calls no model.
  const sessions = new Map<string, TaskEvent['usd']>();
  for (const { session, usd } of events) {
    if (session !== null && !session.includes('-gate-')) sessions.set(session, usd ?? sessions.get(session) ?? null);
  }
  const known = [...sessions.values()].filter((usd) => typeof usd === 'number');
  const sum = Number(known.reduce((a, b) => a + b, 0).toFixed(4));
  const unknown = sessions.size - known.length;
  return { usd: unknown > 0 && known.length === 0 ? null : sum, sessions: sessions.size, unknown };
}

export const history = command({
  name: 'history',
  summary: 'Show who did what to a task, when, why and at what cost',
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run({ root }, { id }): Promise<TaskHistory> {
    const events: TaskEvent[] = [];
    let latest: Task | null = null;
    for (const revision of await taskRevisions(root, id)) {
      events.push(eventOf(id, revision, latest));
      if (isTask(revision.after)) latest = revision.after;
    }
    if (events.length === 0) {
      const help = ['A task typed just now is committed at the next heartbeat. See the tasks with crewtab list --all.'];
      throw new Refusal(`No commit has ${id} in it`, help, 'not-found');
    }
    return { id, title: latest?.title ?? null, events, cost: totalCost(events) };
  },
});
