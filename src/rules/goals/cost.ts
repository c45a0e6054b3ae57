import { type Estimate, estimateCost } from '../../schedule/estimate.ts';
import { type Spending, total } from '../../schedule/spending.ts';
import type { View } from '../../store/read/view.ts';
import { readSpending } from '../../store/records/records.ts';
import { DAY } from '../../task/time.ts';

const HISTORY: number = 90 * DAY;

export function estimateFor({ files, board }: View, agents: string[], now: number): Estimate | null {
  const calls = new Map<string, Spending[]>();
  for (const call of readSpending(files, now - HISTORY)) {
    if (board.statusOf(call.task) === 'completed') calls.set(call.task, [...(calls.get(call.task) ?? []), call]);
  }
  const history = [...calls.values()].flatMap((own) => {
    const author = own.findLast(({ mode }) => mode === 'work')?.agent;
    const isKnown = own.every(({ usd }) => usd !== null);
    return author && isKnown ? [{ agent: author, usd: total(own.map(({ usd }) => usd ?? 0)) }] : [];
  });
  return estimateCost(agents, history);
}
