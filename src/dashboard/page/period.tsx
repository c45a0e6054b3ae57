import type { VNode } from 'preact';
import { choose, chosen } from './place.ts';

const NAMES: Record<string, string> = {
  '12h': '12 hours',
  '24h': '24 hours',
  '3d': '3 days',
  '7d': '7 days',
  '30d': '30 days',
  '90d': '90 days',
};

export const chosenPeriod = (usual: string): string =>
  Object.keys(NAMES).find((each) => each === chosen('since')) ?? usual;

export function PeriodChoice({ since }: { since: string }): VNode {
  return (
    <select aria-label="Period" value={since} onChange={(event) => choose({ since: event.currentTarget.value })}>
      {Object.entries(NAMES).map(([value, name]) => (
        <option key={value} value={value}>
          The last {name}
        </option>
      ))}
    </select>
  );
}
