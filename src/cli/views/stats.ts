import type { Figures, Stats } from '../../commands/board/stats.ts';
import {
  describeCost,
  describeFigures,
  FIGURE_HEADINGS,
  YIELD_HEADINGS,
  yieldRows,
} from '../../commands/board/stats-words.ts';
import { type Line, lineWidth, type Screen, table, toned, wrapped } from '../screen.ts';

/** Without --since, the series goes back to the team's first day. */
const LATEST: number = 14;

export function statsPage(stats: Stats, { width }: Screen): Line[] {
  const { since, by, timezone, total, agents, series } = stats;
  const row = (name: string, figures: Figures): Line => [name, ...describeFigures(figures)];
  const heading = (name: string, cells: string[]): Line => [name, ...cells].map((cell) => toned('bold', cell));
  const periods = since === null ? series.slice(-LATEST) : series;
  const { calls, unknownCalls } = total.cost;
  const rows = table([
    heading('agent', FIGURE_HEADINGS),
    ...agents.map((agent) => row(agent.name, agent)),
    ...(agents.length > 1 ? [row('total', total)] : []),
    [],
    heading(by, FIGURE_HEADINGS),
    ...periods.map((period) => row(period.period, period)),
  ]);
  const models = total.costByModel.map((cost) => [cost.model, String(cost.calls), describeCost(cost)]);
  const yields = yieldRows(stats);
  const notes = [
    `Cycle is the median from start to completion. Dates are in ${timezone}.`,
    ...(periods.length < series.length ? [`The last ${LATEST} ${by}s are shown: --since gives more.`] : []),
    ...(unknownCalls > 0 ? [`Calls of unknown cost, left out of the sums: ${unknownCalls} of ${calls}.`] : []),
  ];
  const isTight = rows.some((line) => lineWidth(line) > width);
  return [
    [toned('bold', since === null ? 'From the beginning' : `Since ${since}`)],
    ...rows.map((line) => (isTight ? line.slice(1) : line)),
    ...(calls > 0 ? [[], ...table([heading('model', ['calls', 'cost']), ...models])] : []),
    ...(yields.length > 0 ? [[], ...table([heading('tasks', YIELD_HEADINGS), ...yields])] : []),
    [],
    ...wrapped(notes.join(' '), width, 9).map((text) => [toned('dim', text)]),
  ];
}
