// Results in few tokens, and bounded however large the team is.
import type { Log } from '../commands/board/logs.ts';
import type { Figures, Stats } from '../commands/board/stats.ts';
import {
  describeCost,
  describeFigures,
  FIGURE_HEADINGS,
  YIELD_HEADINGS,
  yieldRows,
} from '../commands/board/stats-words.ts';
import type { TeamStatus } from '../commands/board/status.ts';
import type { AgentStatus } from '../commands/board/status-needs.ts';
import { describePause, type Pause } from '../schedule/pauses.ts';
import { oneLine } from '../task/notices.ts';

const LOG_TAIL: number = 3000;

function atMost(most: number, lines: string[]): string[] {
  return lines.length > most ? [...lines.slice(0, most), `…and ${lines.length - most} more`] : lines;
}

function briefAgent({ name, session, next, waiting, title, counts, paused }: AgentStatus): string {
  const idle = waiting ? `${waiting.task} waits until ${waiting.until}` : 'idle';
  const resting = paused ? 'paused' : next ? `next ${next}` : idle;
  const doing = session ? `${session.mode} on ${session.task} since ${session.startedAt}` : resting;
  const tally = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  return [`${name}: ${doing}${title && (session || !paused) ? ` (${oneLine(title, 80)})` : ''}`, ...tally].join(', ');
}

export function briefStatus({ needsYou, agents, spending, unreadable }: TeamStatus): string {
  const needs = needsYou.map(({ text, action }) => `- ${oneLine(text, 300)} [${action}]`);
  const spent = `Last 24 hours: ${describeCost(spending)} of $${spending.limitUsd.toFixed(2)}, ${spending.calls} calls`;
  return [
    needs.length > 0 ? 'Needs the owner:' : 'Nothing needs the owner.',
    ...atMost(20, needs),
    ...agents.map(briefAgent),
    ...(unreadable ? [] : [spent]),
  ].join('\n');
}

export function briefStats(stats: Stats): string {
  const { by, timezone, total, agents, series } = stats;
  const yields = yieldRows(stats);
  const row = (name: string, figures: Figures): string => [name, ...describeFigures(figures)].join('|');
  return [
    ['', ...FIGURE_HEADINGS].join('|'),
    row('total', total),
    ...agents.map((agent) => row(agent.name, agent)),
    `By ${by} in ${timezone}, latest first:`,
    ...atMost(31, series.map((period) => row(period.period, period)).reverse()),
    ...total.costByModel.map((cost) => `${cost.model}: ${describeCost(cost)} in ${cost.calls} calls`),
    ...(yields.length > 0 ? [['', ...YIELD_HEADINGS], ...yields] : []).map((cells) => cells.join('|')),
    'cycle is the median from start to completion; + means that some costs are unknown',
  ].join('\n');
}

export function briefLogs(logs: Log[]): string {
  const tail = (text: string): string => (text.length > LOG_TAIL ? `…${text.slice(-LOG_TAIL)}` : text).trimEnd();
  const shown = logs
    .slice(-10)
    .map(({ path, running, text }) => `==> ${path}${running ? ' (running)' : ''}\n${tail(text)}`);
  const earlier = logs.length > shown.length ? [`…${logs.length - shown.length} earlier logs`] : [];
  return [...earlier, ...shown].join('\n') || 'No logs yet.';
}

export const briefPauses = (pauses: Pause[]): string => pauses.map(describePause).join('\n') || 'Nothing is paused.';
