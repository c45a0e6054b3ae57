import { describeCost, describeCounted } from '../../commands/board/stats-words.ts';
import type { Need, TeamStatus } from '../../commands/board/status.ts';
import type { AgentStatus } from '../../commands/board/status-needs.ts';
import { offsetAt } from '../../format/queue/read/in-zone.ts';
import { isAhead } from '../../schedule/clock.ts';
import { oneLine } from '../../task/notices.ts';
import { STATUSES } from '../../task/task.ts';
import { describeDuration } from '../../task/time.ts';
import { describeWorker } from '../../team/workers.ts';
import { type Line, lineWidth, type Piece, type Screen, table, toned, wrapped } from '../screen.ts';

const DOING = {
  work: 'working on',
  review: 'reviewing',
  plan: 'planning',
  gate: 'checking',
  publish: 'publishing',
  triage: 'triaging',
};
const MOST_NEEDS: number = 10;
const LINES_BESIDE_AGENTS: number = 14;

const ago = (time: string, now: number): string => describeDuration(now - Date.parse(time));

interface Clock {
  now: number;
  timezone: string | null;
}

/** In the team's zone, with the date if it is not today's, and the year if it is another. */
function clockTime(time: string, { now, timezone }: Clock): string {
  const offset = (at: number): number => offsetAt(at, timezone ?? undefined);
  const read = (at: number): string[] => new Date(at + offset(at)).toUTCString().split(' ');
  const at = Date.parse(time);
  const [[, day, month, year, clock = ''], [, today, thisMonth, thisYear]] = [read(at), read(now)];
  const shift = `${offset(at) < 0 ? '-' : '+'}${new Date(Math.abs(offset(at))).toISOString().slice(11, 16)}`;
  const hour = `${clock.slice(0, 5)} UTC${offset(at) === 0 ? '' : shift}`;
  if (year !== thisYear) return `${month} ${Number(day)} ${year} ${hour}`;
  return day === today && month === thisMonth ? hour : `${month} ${Number(day)} ${hour}`;
}

function doing({ session, sessions, next, waiting, paused }: AgentStatus, clock: Clock): Piece {
  const more = sessions.length > 1 ? ` +${sessions.length - 1}` : '';
  if (session)
    return toned('green', `${DOING[session.mode]} ${session.task} (${ago(session.startedAt, clock.now)})${more}`);
  if (paused) return toned('yellow', 'paused');
  if (waiting) return `${waiting.task} waits until ${clockTime(waiting.until, clock)}`;
  return next ? `next: ${next}` : toned('dim', 'idle');
}

function lastBeat({ lastHeartbeat, overdue }: AgentStatus, now: number): Piece {
  if (lastHeartbeat === null) return '';
  const age = ago(lastHeartbeat, now).split(' ')[0];
  return overdue ? toned('red', `OVERDUE ${age}`) : toned('dim', `beat ${age} ago`);
}

function openCounts({ counts }: AgentStatus): string {
  const open = STATUSES.filter((status) => status !== 'completed' && status !== 'cancelled');
  return open.flatMap((status) => (counts[status] ? [`${counts[status]} ${status}`] : [])).join(', ');
}

/** The fullest table that fits. Its last column may be cut, if enough of it is left. */
function agentLines(agents: AgentStatus[], clock: Clock, width: number): Line[] {
  const { now } = clock;
  const late = agents.some(({ overdue }) => overdue);
  const beats = agents.some(({ lastHeartbeat }) => lastHeartbeat !== null);
  const layouts: ((agent: AgentStatus) => Line)[] = [
    (agent) => [...(beats ? [lastBeat(agent, now)] : []), openCounts(agent), oneLine(agent.title ?? '', 100)],
    (agent) => [...(late ? [lastBeat(agent, now)] : []), openCounts(agent), oneLine(agent.title ?? '', 100)],
    (agent) => [...(late ? [lastBeat(agent, now)] : []), oneLine(agent.title ?? '', 100)],
  ];
  const tables = layouts.map((rest) => table(agents.map((agent) => [agent.name, doing(agent, clock), ...rest(agent)])));
  const fits = (lines: Line[]): boolean => lines.every((line) => lineWidth([...line.slice(0, -1), '.']) + 15 <= width);
  return tables.find(fits) ?? tables.at(-1) ?? [];
}

/** As many as there is room for, and always the first. */
function needLines(needs: Need[], room: number, width: number): Line[] {
  if (needs.length === 0) return [['  ', toned('green', 'Nothing.')]];
  const blocks = needs
    .slice(0, MOST_NEEDS)
    .map(({ kind, text, action }): Line[] => [
      ...wrapped(oneLine(text, 400), width - 4, 2).map((part, at) => [
        at === 0 ? toned(kind === 'alert' ? 'red' : 'yellow', '  ! ') : '    ',
        part,
      ]),
      ['    ', toned('cyan', action)],
    ]);
  const rest = (): Line[] => {
    const more = needs.length - blocks.length;
    return more === 0 ? [] : [[`  …and ${more} more: `, toned('cyan', 'crewtab status --json')]];
  };
  while (blocks.length > 1 && blocks.flat().length + rest().length > room) blocks.pop();
  return [...blocks.flat(), ...rest()];
}

function spendingLine({ spending, unreadable }: TeamStatus): Line {
  const { limitUsd, calls, unknownCalls } = spending;
  // The record of spending may be the very file that cannot be read.
  if (unreadable && calls === 0) return [toned('bold', 'Last 24 hours: '), 'unknown'];
  const limit = unreadable ? '' : ` of $${limitUsd.toFixed(2)}`;
  const unknown = unknownCalls > 0 && unknownCalls < calls ? ` (${unknownCalls} of unknown cost)` : '';
  return [
    toned('bold', 'Last 24 hours: '),
    `${describeCost(spending)}${describeCounted(spending, spending.countedUsd)}${limit}, ${calls} call${calls === 1 ? '' : 's'}${unknown}`,
  ];
}

function windowLines({ usageWindows }: TeamStatus, clock: Clock): Line[] {
  return usageWindows.map(({ runner, window, percent, limitPercent, resetsAt }) => [
    toned('bold', `${runner}, ${window} window: `),
    `${Math.floor(percent)}% used (limit ${limitPercent}%), resets ${clockTime(resetsAt, clock)}`,
  ]);
}

export function statusPage(team: TeamStatus, now: number, { width, height }: Screen): Line[] {
  const { needsYou, agents, notices, otherHost, timezone } = team;
  const clock: Clock = { now, timezone };
  const heading = otherHost === null ? 'Agents' : `Agents (their sessions run on ${otherHost})`;
  // In a large team, those at rest give up their lines to the needs and to those at work.
  const spare = Math.max(0, height - LINES_BESIDE_AGENTS - agents.filter(({ session }) => session).length);
  const resting = agents.filter(({ session }) => !session);
  const hidden = resting.length > spare + 1 ? resting.slice(spare) : [];
  const shown = agents.filter((agent) => !hidden.includes(agent));
  const names = hidden.map(({ name }) => name).join(', ');
  const folded: Line[] = hidden.length > 0 ? [[toned('dim', `  ${hidden.length} more with no session: ${names}`)]] : [];
  const workers = table(team.workers.map((worker) => [worker.name, ...describeWorker(worker)]));
  const middle: Line[] = [
    ...(agents.length > 0 ? [[], [toned('bold', heading)], ...agentLines(shown, clock, width), ...folded] : []),
    ...(workers.length > 0 ? [[], [toned('bold', 'Workers')], ...workers] : []),
    [],
    spendingLine(team),
    ...windowLines(team, clock),
  ];
  // One line is the first heading's, and one the prompt's.
  const room = height - middle.length - 2;
  const needs = needLines(needsYou, room, width);
  const latest = [...notices].sort((a, b) => b.at.localeCompare(a.at)).slice(0, Math.max(0, room - needs.length - 2));
  const recent = table(
    latest.map(({ at, text }) => [
      toned('dim', isAhead(at, now) ? clockTime(at, clock) : `${ago(at, now).split(' ')[0]} ago`),
      text,
    ]),
  );
  return [
    [toned('bold', needsYou.length > 0 ? `Needs you (${needsYou.length})` : 'Needs you')],
    ...needs,
    ...middle,
    ...(recent.length > 0 ? [[], [toned('bold', 'Notices')], ...recent] : []),
  ];
}
