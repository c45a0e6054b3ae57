// What became of the money that was spent on each task.
import type { Step } from '../task/steps.ts';
import type { Task } from '../task/task.ts';
import { type Spending, total } from './spending.ts';

export type CountedTask = Pick<
  Task,
  'id' | 'agent' | 'status' | 'startedAt' | 'completedAt' | 'blockedAt' | 'blockedReason'
>;
export type CountedCall = Pick<Spending, 'ended' | 'agent' | 'model' | 'usd' | 'task' | 'mode'>;

export interface Cost {
  /** The calls whose cost is known. Null if there were calls and none is. */
  usd: number | null;
  calls: number;
  unknownCalls: number;
}

export interface Outcome {
  kind: 'outcome';
  at: number;
  agent: string;
  /** The one that it began on. */
  model: string;
  result: 'first time' | 'reworked' | 'unmerged';
  calls: CountedCall[];
}

export interface Yield {
  /** Completed tasks that had a work session. */
  merged: number;
  /** The mean of their work and reviews, over those whose whole cost is known. Null if none's is. */
  usdPerMerged: number | null;
  /** The share of them that never came back, from 0 to 1. */
  firstTimeRate: number | null;
  /** Of tasks that are cancelled, deleted, or blocked for a reason. */
  unmergedCost: Cost;
}

export function costOf(calls: { usd: number | null }[]): Cost {
  const known = calls.flatMap(({ usd }) => usd ?? []);
  const unknownCalls = calls.length - known.length;
  return { usd: known.length === 0 && unknownCalls > 0 ? null : total(known), calls: calls.length, unknownCalls };
}

/** By a review, a failed check, a conflict or a reopening. */
function cameBack(steps: Step[]): Set<string> {
  const [submitted, back] = [new Set<string>(), new Set<string>()];
  for (const { task, kind } of steps) {
    if (kind === 'in-review') submitted.add(task);
    if (kind === 'rejected' || (submitted.has(task) && (kind === 'queued' || kind === 'in-progress'))) back.add(task);
  }
  return back;
}

/** A task that is still under way has none. */
export function outcomesOf(byId: Map<string, CountedTask>, steps: Step[], spending: CountedCall[]): Outcome[] {
  const callsOf = new Map<string, CountedCall[]>();
  for (const call of spending) if (call.task) callsOf.set(call.task, callsOf.get(call.task)?.concat(call) ?? [call]);
  const back = cameBack(steps);
  const outcomes: Outcome[] = [];
  for (const [id, calls] of callsOf) {
    const task = byId.get(id);
    const first = calls.find(({ mode }) => mode === 'work' || mode === 'plan');
    const isMerged = task?.status === 'completed' && first?.mode === 'work';
    const isLost = !task || task.status === 'cancelled' || (task.status === 'blocked' && task.blockedReason !== null);
    if (first === undefined || !(isMerged || isLost)) continue;
    outcomes.push({
      kind: 'outcome',
      at: Date.parse(task?.completedAt ?? task?.blockedAt ?? calls.at(-1)?.ended ?? ''),
      agent: task?.agent ?? first.agent,
      model: first.model,
      result: isLost ? 'unmerged' : back.has(id) ? 'reworked' : 'first time',
      calls,
    });
  }
  return outcomes;
}

export function yieldOf(outcomes: Outcome[]): Yield {
  const merged = outcomes.filter(({ result }) => result !== 'unmerged');
  const priced = merged.filter(({ calls }) => calls.every(({ usd }) => usd !== null));
  const usd = priced.reduce((sum, { calls }) => calls.reduce((more, call) => more + (call.usd ?? 0), sum), 0);
  const firstTime = merged.filter(({ result }) => result === 'first time').length;
  return {
    merged: merged.length,
    usdPerMerged: priced.length === 0 ? null : total([usd / priced.length]),
    firstTimeRate: merged.length === 0 ? null : firstTime / merged.length,
    unmergedCost: costOf(outcomes.flatMap(({ result, calls }) => (result === 'unmerged' ? calls : []))),
  };
}
