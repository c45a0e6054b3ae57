import * as z from 'zod/mini';
import { DAY, timestamp } from '../task/time.ts';
import type { Limits } from '../team/settings.ts';
import { isAhead } from './clock.ts';

const amount = z.pipe(z.string().check(z.regex(/^\d+(\.\d+)?$/)), z.transform(Number));
const amountOrUnknown = z.union([
  z.pipe(
    z.literal('unknown'),
    z.transform((): null => null),
  ),
  amount,
]);

/** One finished call of a model. */
export const spendingRow = z.object({
  ended: z.iso.datetime(),
  started: z.iso.datetime(),
  agent: z.string(),
  mode: z.enum(['triage', 'work', 'review', 'plan']),
  task: z.string(),
  runner: z.string(),
  model: z.string(),
  outcome: z.string(),
  inputTokens: amountOrUnknown,
  outputTokens: amountOrUnknown,
  usd: amountOrUnknown,
  /** What the caps count: the cost or, for a session killed before it reported one, its whole budget. */
  countedUsd: amount,
  session: z.string(),
});
export type Spending = z.infer<typeof spendingRow>;

/** A figure that no call can have is unknown, but a cost that is too high still fills the caps. */
export function storable(call: Spending): Spending {
  const known = (figure: number | null): number | null =>
    figure !== null && figure >= 0 && figure <= Number.MAX_SAFE_INTEGER ? figure : null;
  return {
    ...call,
    inputTokens: known(call.inputTokens),
    outputTokens: known(call.outputTokens),
    usd: known(call.usd),
    countedUsd: known(Math.min(call.countedUsd, Number.MAX_SAFE_INTEGER)) ?? 0,
  };
}

/** No task is to blame for these endings: the runner met a limit or could not start, or the project's setup failed. */
export function isOutage(outcome: string): boolean {
  return outcome === 'limited' || outcome === 'unavailable' || outcome === 'unprepared';
}

/** For limits.sessions_per_day. A night of being turned away at the door does not use up the morning. */
export function sessionsIn(day: Spending[]): number {
  const turnedAway = (row: Spending): boolean => isOutage(row.outcome) && !row.outputTokens && row.countedUsd === 0;
  return day.filter((row) => row.mode !== 'triage' && !turnedAway(row)).length;
}

/** A call that has not ended holds its whole budget, so that calls started together cannot pass a cap. */
export interface Reservation {
  agent: string;
  budgetUsd: number;
}

export interface CapUse {
  /** The key under `limits`. */
  cap: 'usd_per_day' | 'usd_per_agent_day' | 'sessions_per_day';
  agent: string | null;
  used: number;
  limit: number;
}

/** Without the calls that were dated by a clock far ahead. */
export function upToNow(spending: Spending[], now: number): Spending[] {
  return spending.filter(({ ended }) => !isAhead(ended, now));
}

/** Rows dated up to a day after `now` count too: setting the clock back some hours frees no money. */
export function lastDay(spending: Spending[], now: number): Spending[] {
  const since = timestamp(now - DAY);
  return upToNow(spending, now).filter((row) => row.ended > since);
}

export function total(amounts: number[]): number {
  return Math.round(amounts.reduce((sum, next) => sum + next, 0) * 1e6) / 1e6;
}

export function capUse(day: Spending[], limits: Limits, agents: string[]): CapUse[] {
  const spent = (rows: Spending[]): number => total(rows.map((row) => row.countedUsd));
  const perAgent = limits.usd_per_agent_day;
  return [
    { cap: 'usd_per_day', agent: null, used: spent(day), limit: limits.usd_per_day },
    { cap: 'sessions_per_day', agent: null, used: sessionsIn(day), limit: limits.sessions_per_day },
    ...agents.flatMap((agent): CapUse[] => {
      const used = spent(day.filter((row) => row.agent === agent));
      return perAgent === undefined ? [] : [{ cap: 'usd_per_agent_day', agent, used, limit: perAgent }];
    }),
  ];
}

/** The most that a new call by this agent may spend, in whole cents. */
export function budgetFor(agent: string, day: Spending[], reserved: Reservation[], limits: Limits): number {
  const held = [...reserved, ...day.map((row) => ({ agent: row.agent, budgetUsd: row.countedUsd }))];
  const sum = (rows: Reservation[]): number => total(rows.map((row) => row.budgetUsd));
  const teamRoom = limits.usd_per_day - sum(held);
  const agentRoom = (limits.usd_per_agent_day ?? Infinity) - sum(held.filter((row) => row.agent === agent));
  return Math.max(0, Math.floor(Math.min(limits.usd_per_session, teamRoom, agentRoom) * 100 + 1e-6) / 100);
}

/** What a session gets on a day with nothing spent. */
export function fullBudget(limits: Limits): number {
  return budgetFor('', [], [], limits);
}
