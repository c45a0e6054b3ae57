// The statistics as a pure calculation. docs/watching.md defines each figure.

import type { Step } from '../task/steps.ts';
import { SECOND, timestamp } from '../task/time.ts';
import { firstWhere, periodsOf, type Span } from './periods.ts';
import {
  type Cost,
  type CountedCall,
  type CountedTask,
  costOf,
  type Outcome,
  outcomesOf,
  type Yield,
  yieldOf,
} from './task-outcomes.ts';

export { type Cost, costOf };

export interface Records {
  agents: string[];
  tasks: CountedTask[];
  /** Oldest first. */
  steps: Step[];
  spending: CountedCall[];
}

export interface Question {
  /** Null is from the beginning. */
  since: number | null;
  now: number;
  by: 'day' | 'week';
  timezone: string;
  agent?: string;
}

export interface Figures extends Yield {
  completed: number;
  /** Null if no completed task has both its times. */
  cycleSeconds: { median: number; p90: number } | null;
  blockedSeconds: number;
  approvals: number;
  rejections: number;
  /** From 0 to 1. Null with no verdict. */
  rejectionRate: number | null;
  cost: Cost;
  costByModel: (Cost & { model: string })[];
}

export interface Stats {
  since: string | null;
  until: string;
  by: Question['by'];
  timezone: string;
  total: Figures;
  agents: (Figures & { name: string })[];
  /** By the model that each task began on. */
  models: (Yield & { model: string })[];
  /** Oldest first, with no gaps. */
  series: (Figures & { period: string; costByAgent: (Cost & { agent: string })[] })[];
}

const MOST_PERIODS: number = 366;

type Event = { at: number; agent: string } & (
  | { kind: 'completed'; cycle: number | null }
  | { kind: 'approved' | 'rejected' }
  | { kind: 'call'; model: string; usd: number | null }
  | Outcome
);
type Wait = Span & { agent: string };

function eventsOf({ tasks, steps, spending }: Records, byId: Map<string, CountedTask>): Event[] {
  const completions = tasks.flatMap(({ agent, status, startedAt, completedAt }): Event[] => {
    const cycle = Date.parse(completedAt ?? '') - Date.parse(startedAt ?? '');
    // With no date, it counts in no period and in no `since`.
    const at = completedAt === null ? Number.MIN_SAFE_INTEGER : Date.parse(completedAt);
    return status === 'completed' ? [{ kind: 'completed', at, agent, cycle: cycle >= 0 ? cycle : null }] : [];
  });
  const verdicts = steps.flatMap(({ at, task, kind }): Event[] => {
    const agent = byId.get(task)?.agent;
    return agent !== undefined && (kind === 'approved' || kind === 'rejected') ? [{ kind, at, agent }] : [];
  });
  const calls = spending.map(
    ({ ended, agent, model, usd }): Event => ({ kind: 'call', at: Date.parse(ended), agent, model, usd }),
  );
  return [...completions, ...verdicts, ...calls, ...outcomesOf(byId, steps, spending)].sort((a, b) => a.at - b.at);
}

function waitsOf({ tasks, steps }: Records, byId: Map<string, CountedTask>, now: number): Wait[] {
  const blockedSince = new Map<string, number>();
  const waits: Wait[] = [];
  for (const { at, task, kind } of steps) {
    const [from, agent] = [blockedSince.get(task), byId.get(task)?.agent];
    if (from !== undefined && agent !== undefined) waits.push({ agent, from, to: at });
    if (kind === 'blocked') blockedSince.set(task, at);
    else blockedSince.delete(task);
  }
  // A status that was typed into the file has no step, so the task's own dates stand in.
  for (const { id, agent, status, blockedAt, completedAt } of tasks) {
    const from = blockedSince.get(id) ?? (status === 'blocked' ? Date.parse(blockedAt ?? '') : Number.NaN);
    const to = status === 'blocked' ? now : Date.parse(completedAt ?? '');
    if (to > from) waits.push({ agent, from, to });
  }
  return waits;
}

function costsBy(events: Event[], key: 'agent' | 'model'): [string, Cost][] {
  const calls = events.filter((event) => event.kind === 'call');
  const names = [...new Set(calls.map((call) => call[key]))].sort();
  return names.map((name) => [name, costOf(calls.filter((call) => call[key] === name))]);
}

function figuresOf(events: Event[], waits: Wait[], span: Span): Figures {
  const count = (kind: Event['kind']): number => events.filter((event) => event.kind === kind).length;
  const cycles = events
    .flatMap((event) => (event.kind === 'completed' ? (event.cycle ?? []) : []))
    .sort((a, b) => a - b);
  const cycle = (at: number): number => (cycles[at] ?? 0) / SECOND;
  const middle = (cycles.length - 1) / 2;
  const median = (cycle(Math.floor(middle)) + cycle(Math.ceil(middle))) / 2;
  const blocked = waits.reduce(
    (sum, { from, to }) => sum + Math.max(0, Math.min(to, span.to) - Math.max(from, span.from)),
    0,
  );
  const [approvals, rejections] = [count('approved'), count('rejected')];
  return {
    completed: count('completed'),
    cycleSeconds: cycles.length === 0 ? null : { median, p90: cycle(Math.ceil(cycles.length * 0.9) - 1) },
    blockedSeconds: Math.round(blocked / SECOND),
    approvals,
    rejections,
    rejectionRate: approvals + rejections === 0 ? null : rejections / (approvals + rejections),
    cost: costOf(events.filter((event) => event.kind === 'call')),
    costByModel: costsBy(events, 'model').map(([model, cost]) => ({ model, ...cost })),
    ...yieldOf(events.filter((event) => event.kind === 'outcome')),
  };
}

export function calculateStats(records: Records, { since, now, by, timezone, agent }: Question): Stats {
  const of = <T extends { agent: string }>(name: string | undefined, items: T[]): T[] =>
    name === undefined ? items : items.filter((item) => item.agent === name);
  const span = { from: since ?? Number.MIN_SAFE_INTEGER, to: now + 1 };
  const byId = new Map(records.tasks.map((task) => [task.id, task]));
  const events = of(agent, eventsOf(records, byId)).filter(({ at }) => at >= span.from && at < span.to);
  const waits = of(agent, waitsOf(records, byId, now)).filter(({ to }) => to > span.from);

  const earliest = waits.reduce((time, { from }) => Math.min(time, from), events.find(({ at }) => at > 0)?.at ?? now);
  const indexAt = (time: number): number => firstWhere(0, events.length, (at) => (events[at]?.at ?? 0) >= time);
  const series = periodsOf({ ...span, from: since ?? earliest }, by, timezone, MOST_PERIODS).map((period) => {
    const own = events.slice(indexAt(period.from), indexAt(period.to));
    const costByAgent = costsBy(own, 'agent').map(([agent, cost]) => ({ agent, ...cost }));
    return { period: period.period, ...figuresOf(own, waits, period), costByAgent };
  });
  // An agent that has left the team still has its past.
  const names =
    agent === undefined ? new Set([...records.agents, ...[...events, ...waits].map(({ agent }) => agent)]) : [agent];
  const outcomes = events.filter((event) => event.kind === 'outcome');
  const models = [...new Set(outcomes.map(({ model }) => model))].sort();
  return {
    since: since === null ? null : timestamp(since),
    until: timestamp(now),
    by,
    timezone,
    total: figuresOf(events, waits, span),
    agents: [...names].map((name) => ({ name, ...figuresOf(of(name, events), of(name, waits), span) })),
    models: models.map((model) => ({ model, ...yieldOf(outcomes.filter((one) => one.model === model)) })),
    series,
  };
}
