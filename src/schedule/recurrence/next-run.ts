// Load this file with `await import()`: it brings in croner.
import { Cron, CronDate } from 'croner';
import { DAY } from '../../task/time.ts';
import type { Repeat } from './read-repeat.ts';

export interface Timing {
  /** An interval is counted from here, never from the last run, so it cannot drift. */
  origin: number;
  after: number;
  /** Left out: the machine's. */
  timezone: string | undefined;
}

function onCalendar({ days, months }: { days: number; months: number }, { origin, after, timezone }: Timing): number {
  const { year, month, day, hour, minute, second } = new CronDate(new Date(origin), timezone);
  const longest = (days + months * 31) * DAY;
  for (let count = Math.max(1, Math.floor((after - origin) / longest) - 1); ; count++) {
    const lastDay = new Date(Date.UTC(year, month + count * months + 1, 0)).getUTCDate();
    const wall = Date.UTC(year, month + count * months, Math.min(day, lastDay) + count * days, hour, minute, second);
    const due = new CronDate(new Date(wall).toISOString().slice(0, 19), timezone).getTime();
    if (due > after) return due;
  }
}

/** The first run after a moment, however many were missed. Null if there is none. */
export function nextRun(repeat: Repeat, timing: Timing): number | null {
  const { origin, after, timezone } = timing;
  if (repeat.kind === 'calendar') return onCalendar(repeat, timing);
  if (repeat.kind === 'elapsed') return origin + (Math.floor(Math.max(0, after - origin) / repeat.ms) + 1) * repeat.ms;
  const cron = new Cron(repeat.pattern, {
    ...(timezone && { timezone }),
    domAndDow: repeat.bothDays,
    fixedTimeRule: 'no-wildcard',
  });
  return cron.nextRun(new Date(after))?.getTime() ?? null;
}
