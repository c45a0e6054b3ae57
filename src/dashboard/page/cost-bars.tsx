import type { VNode } from 'preact';
import type { Cost } from '../../commands/board/stats.ts';
import { describeCost } from '../../commands/board/stats-words.ts';
import { colourAt } from './colours.ts';

/** One bar for each name, over a whole period, so that midnight does not cut a night in two. */
export function CostBars({ costs }: { costs: { name: string; cost: Cost }[] }): VNode {
  const called = costs
    .map((each, at) => ({ ...each, colour: colourAt(at), usd: each.cost.usd ?? 0 }))
    .filter(({ cost }) => cost.calls > 0)
    .sort((a, b) => b.usd - a.usd);
  const most = called[0]?.usd || 1;
  return called.length === 0 ? (
    <p class="muted">No model was called.</p>
  ) : (
    <ul class="cost-bars">
      {called.map(({ name, cost, colour, usd }) => (
        <li key={name}>
          <span>{name}</span>
          <span class="amount" style={{ width: `${(usd / most) * 100}%`, background: colour }} />
          <span>{describeCost(cost)}</span>
        </li>
      ))}
    </ul>
  );
}
