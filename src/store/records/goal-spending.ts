import { priceUsage } from '../../job/runners/usage.ts';
import { type Spending, total } from '../../schedule/spending.ts';
import { partsOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';
import { DAY } from '../../task/time.ts';
import type { View } from '../read/view.ts';
import { readSpending } from './records.ts';

const isUncounted = ({ usd, countedUsd }: Spending): boolean => usd === null && countedUsd === 0;

/** Every session on the goal and on its parts. Tokens that had no price at the time are counted at today's. */
export function callsFor({ team, files, board }: View, goal: Task): Spending[] {
  const own = new Set([goal.id, ...partsOf(goal, board.tasks)]);
  const began = goal.createdAt ?? goal.startedAt;
  if (began === null && goal.parts.length === 0) return [];
  return readSpending(files, began === null ? 0 : Date.parse(began) - DAY)
    .filter(({ task }) => own.has(task))
    .map((call) => {
      const { usd } = priceUsage(call, team.settings.prices[call.model] ?? null);
      return isUncounted(call) && usd !== null ? { ...call, usd, countedUsd: usd } : call;
    });
}

/** As the caps count it. */
export const spentOn = (calls: Spending[]): number => total(calls.map((call) => call.countedUsd));

/** A session that used a model and counts as nothing. One that broke off before any figure may have used none. */
export const uncountedCall = (calls: Spending[]): Spending | undefined =>
  calls.find((call) => isUncounted(call) && (call.outputTokens || call.outcome === 'exited'));
