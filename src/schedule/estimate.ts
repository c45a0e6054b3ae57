import { dollars } from '../task/money.ts';
import { total } from './spending.ts';

export interface Estimate {
  usd: number;
  /** How many completed tasks it rests on, and what the cheapest and the dearest of them cost. */
  tasks: number;
  lowestUsd: number;
  highestUsd: number;
}

/** With fewer tasks than this, an agent's own mean says less than the team's. */
const ENOUGH: number = 3;

/** Each step costs the mean of its agent's completed tasks, reviews included. Null with no history. */
export function estimateCost(agents: string[], history: { agent: string; usd: number }[]): Estimate | null {
  if (history.length === 0) return null;
  const costs = history.map(({ usd }) => usd).sort((a, b) => a - b);
  const meanFor = (agent: string): number => {
    const own = history.filter((task) => task.agent === agent).map(({ usd }) => usd);
    const sample = own.length >= ENOUGH ? own : costs;
    return total(sample) / sample.length;
  };
  const usd = total(agents.map(meanFor));
  return { usd, tasks: costs.length, lowestUsd: costs[0] ?? 0, highestUsd: costs.at(-1) ?? 0 };
}

export function describeEstimate(estimate: Estimate | null): string {
  if (estimate === null) return 'No estimate: the team has no completed task with a known cost yet';
  const { usd, tasks, lowestUsd, highestUsd } = estimate;
  const basis = tasks === 1 ? 'one completed task' : `${tasks} completed tasks`;
  const spread = tasks === 1 ? '' : ` that cost ${dollars(lowestUsd)} to ${dollars(highestUsd)} each`;
  return `Estimate: about ${dollars(usd)}, from ${basis}${spread}`;
}
