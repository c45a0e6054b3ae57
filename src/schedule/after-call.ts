// What follows from the end of a call: for its task, for the caps, and for its runner or project.
import type { Task, TaskChanges } from '../task/task.ts';
import { SECOND, timestamp } from '../task/time.ts';
import type { Limits } from '../team/settings.ts';
import { activePauses, type Pause } from './pauses.ts';
import { countersAfter, exhaustion, type Outcome, outageEnd, outageStreak, retryTime } from './retries.ts';
import { fullBudget, isOutage, type Spending } from './spending.ts';

/** A runner's endings, `unprepared` if the project could not be set up, `crashed` if the supervisor died, and `lost` if the worker did. */
export const ENDING_KINDS = [
  ...['exited', 'failed', 'deadline', 'stalled', 'budget', 'stopped'],
  ...['limited', 'unavailable', 'unprepared', 'crashed', 'lost'],
] as const;

export interface Ended {
  ending: (typeof ENDING_KINDS)[number];
  /** Whether it got as far as starting the agent. */
  started: boolean;
  budgetUsd: number;
}

export interface EndedSession extends Ended {
  mode: 'work' | 'review' | 'plan';
  agent: string;
  /** The task's Attempts with this session counted. */
  attempt: number;
  progress: boolean;
}

export interface Count {
  changes: TaskChanges;
  /** The cap that the task has now used up, if it must be escalated. */
  exhausted: string | null;
}

/** A share of a session's budget too small to get anything done. */
const SLIVER: number = 0.1;

function outcomeOf({ ending, started, progress, budgetUsd }: EndedSession, limits: Limits): Outcome {
  if (isOutage(ending) || ending === 'lost' || (!started && ending !== 'failed')) return 'refunded';
  if (progress) return 'progress';
  // What was left of the day's money says nothing about the task.
  const share = ending === 'budget' ? budgetUsd / fullBudget(limits) : 1;
  if (share < SLIVER) return 'refunded';
  return ending === 'stopped' || share < 1 ? 'excused' : 'no-progress';
}

/** Counts a session against its task. Null if the task has gone on without it. */
export function countSession(task: Task, session: EndedSession, limits: Limits, now: number): Count | null {
  const { mode } = session;
  const unfinished =
    mode === 'review' ? task.status === 'in-review' && task.approvedBy === null : task.status === 'in-progress';
  // A verdict ends a review. And a claim that was never committed has nothing to give back.
  if (mode === 'review' ? !unfinished : task.agent !== session.agent || task.attempts !== session.attempt) return null;
  // All that a planner can show is a plan, or the goal's end.
  const progress = mode === 'plan' ? task.proposedAt !== null || task.status === 'completed' : session.progress;
  const outcome = outcomeOf({ ...session, progress }, limits);
  // Reporting a blocker is not failing at the task.
  if (task.status === 'blocked' && outcome === 'no-progress') return null;
  const changes = countersAfter(task, mode, outcome);
  // Work that was done before a limit struck still ends a run of fruitless sessions.
  if (progress) changes.strikes = 0;
  const counted = { ...task, ...changes };
  const exhausted = unfinished ? exhaustion(counted, limits) : null;
  const waits = unfinished && exhausted === null && outcome === 'no-progress' && session.ending !== 'crashed';
  return { changes: waits ? { ...changes, notBefore: retryTime(counted.strikes, limits, now) } : changes, exhausted };
}

/** What the caps count. A runner that can tell dollars, and was cut off before it did, counts as its whole budget. */
export function countedUsd(
  { ending, started, budgetUsd }: Ended,
  { usd, outputTokens }: Pick<Spending, 'usd' | 'outputTokens'>,
  tellsDollars: boolean,
): number {
  const neverRan = !started || (isOutage(ending) && !outputTokens);
  if (!tellsDollars || neverRan) return usd ?? 0;
  // Without its supervisor, an agent may have gone on after its last report.
  return ending === 'crashed' || ending === 'lost' ? Math.max(usd ?? 0, budgetUsd) : (usd ?? budgetUsd);
}

export interface Outage {
  /** The call that met it, which `spending` does not hold yet. */
  call: Spending;
  reason: string;
  resetsAt: number | null;
  projectOf(task: string): string | null;
}

export interface Paused {
  pauses: Pause[];
  /** The pause, if it is news. */
  fresh: Pause | null;
}

/** The pauses after a session that met an outage. Null for any other ending. */
export function pausesAfter(
  { call, reason, resetsAt, projectOf }: Outage,
  { pauses, spending }: { pauses: Pause[]; spending: Spending[] },
  limits: Limits,
  now: number,
): Paused | null {
  const { outcome } = call;
  if (!isOutage(outcome)) return null;
  const ofProject = outcome === 'unprepared';
  const scope = ofProject ? 'project' : 'runner';
  const name = ofProject ? (projectOf(call.task) ?? '') : call.runner;
  const model = outcome === 'limited' ? call.model : '';
  const isAlike = (row: Spending): boolean =>
    ofProject
      ? (row.mode === 'work' || row.mode === 'plan') && projectOf(row.task) === name
      : row.mode !== 'triage' && row.outcome !== 'unprepared' && row.runner === name && [row.model, ''].includes(model);
  const earlier = spending.filter(isAlike);
  const end = outageEnd(outcome, resetsAt, outageStreak([...earlier, call], outcome) - 1, limits, now);
  const until = timestamp(end > now ? Math.ceil(end / SECOND) * SECOND : now);
  const pause: Pause = { scope, name, model, since: timestamp(now), until, reason };
  const active = activePauses(pauses, now);
  const same = active.find((other) => other.scope === scope && other.name === name && other.model === model);
  // This call began before that pause did, so only a later reset is news.
  if (same !== undefined && (resetsAt === null || same.until >= until)) return { pauses, fresh: null };
  const fresh = outageStreak(earlier, outcome) === 0 && same === undefined ? pause : null;
  return { pauses: [...active.filter((other) => other !== same), pause], fresh };
}
