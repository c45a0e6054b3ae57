// The figures in words, the same in every front end.

import type { Cost, Figures, Stats } from '../../schedule/stats-figures.ts';
import type { Yield } from '../../schedule/task-outcomes.ts';
import { dollars } from '../../task/money.ts';
import { describeDuration, SECOND } from '../../task/time.ts';

/** A plus marks a sum that leaves out calls of unknown cost. */
export function describeCost({ usd, calls, unknownCalls }: Cost): string {
  if (usd === null || (calls > 0 && unknownCalls === calls)) return 'unknown';
  return `${dollars(usd)}${unknownCalls > 0 ? '+' : ''}`;
}

/** The caps may count more: a call that was cut off counts as all that it was allowed. */
export function describeCounted({ usd }: Cost, countedUsd: number | null): string {
  return !countedUsd || dollars(countedUsd) === dollars(usd) ? '' : `, counted as ${dollars(countedUsd)}`;
}

export function describeGoalCost({ cost, usd }: { cost: Cost; usd: number | null }, budgetUsd: number | null): string {
  const budget = budgetUsd === null ? '' : ` of its budget of ${dollars(budgetUsd)}`;
  return describeCost(cost) + budget + describeCounted(cost, usd);
}

export const FIGURE_HEADINGS: string[] = ['done', 'cycle', 'blocked', 'rejected', 'cost'];

/** One for each heading. */
export function describeFigures({ completed, cycleSeconds, blockedSeconds, rejectionRate, cost }: Figures): string[] {
  return [
    String(completed),
    cycleSeconds === null ? '-' : describeDuration(cycleSeconds.median * SECOND),
    blockedSeconds === 0 ? '-' : describeDuration(blockedSeconds * SECOND),
    rejectionRate === null ? '-' : `${Math.round(rejectionRate * 100)}%`,
    cost.calls === 0 ? '-' : describeCost(cost),
  ];
}

export const YIELD_HEADINGS: string[] = ['merged', 'cost each', 'first time', 'merged nothing'];

/** One for each heading. */
function describeYield({ merged, usdPerMerged, firstTimeRate, unmergedCost }: Yield): string[] {
  return [
    String(merged),
    merged === 0 ? '-' : usdPerMerged === null ? 'unknown' : dollars(usdPerMerged),
    firstTimeRate === null ? '-' : `${Math.round(firstTimeRate * 100)}%`,
    unmergedCost.calls === 0 ? '-' : describeCost(unmergedCost),
  ];
}

/** A row for each agent that has any, and then for each model that a task began on. */
export function yieldRows({ agents, models }: Stats): string[][] {
  const named = [...agents, ...models.map((one) => ({ ...one, name: `begun on ${one.model}` }))];
  const shown = named.filter(({ merged, unmergedCost }) => merged + unmergedCost.calls > 0);
  return shown.map((one) => [one.name, ...describeYield(one)]);
}
