// A time with no zone is the team's. It is applied after the parse, which can so be cached whatever the zone.
import { DAY, timestamp } from '../../../task/time.ts';
import type { ParsedQueue } from './parsed-queue.ts';

const clocks: Map<string, Intl.DateTimeFormat> = new Map();

/** Intl takes 12 ms to load, and the machine's own zone does without it. */
export function offsetAt(ms: number, timeZone: string | undefined): number {
  if (timeZone === undefined) return -60_000 * new Date(ms).getTimezoneOffset();
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  clocks.set(timeZone, clock);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(clock.format(ms)) ?? [];
  return (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}

/**
 * When the zone's clocks show what UTC's do at `time`. With no zone, the machine's. Of an hour that comes twice it is
 * the first, and one that is skipped is taken an hour later.
 */
export function momentIn(time: string, zone: string | undefined): string {
  const shown = Date.parse(time);
  const [before, after] = [shown - offsetAt(shown - DAY, zone), shown - offsetAt(shown + DAY, zone)];
  return timestamp([before, after].find((ms) => ms + offsetAt(ms, zone) === shown) ?? before);
}

export function inZone(queue: ParsedQueue, zone: string | undefined): ParsedQueue {
  if (queue.zoneless.length === 0) return queue;
  const tasks = [...queue.tasks];
  for (const [index, key] of queue.zoneless) {
    const task = tasks[index];
    if (task?.[key]) tasks[index] = { ...task, [key]: momentIn(task[key], zone) };
  }
  return { ...queue, tasks };
}
