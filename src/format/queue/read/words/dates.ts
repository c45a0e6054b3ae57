// The ways people spell a date. One with no zone is read as in UTC, and marked for `momentIn`.
import { MINUTE, timestamp } from '../../../../task/time.ts';
import { synonymTable, withoutMarkup } from './spelling.ts';

/** `ambiguous` is a date such as 03/04/2026, which has two readings. */
export type DateReading = { time: string; zoneless: boolean } | { fault: 'ambiguous' | 'unreadable' };

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** Hours from UTC. CST, IST and BST each name several zones, and are left out. */
const ZONES = synonymTable<number>([
  [0, 'z, utc, gmt'],
  [1, 'cet'],
  [2, 'cest, eet'],
  [3, 'eest'],
  [9, 'jst, kst'],
  [10, 'aest'],
  [11, 'aedt'],
  [-4, 'edt'],
  [-5, 'est'],
  [-6, 'mdt'],
  [-7, 'mst, pdt'],
  [-8, 'pst'],
]);

const DAYS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?:of )?(?<month>[a-z]{3,9})\.?,?[ -](?<year>\d{4})/,
  /^(?<either>\d\d?)[-/.](?<other>\d\d?)[-/.](?<year>\d{4})/,
];
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const CLOCK = /^(?:t|,? (?:at |@ )?)(\d\d?)(?=:| ?[ap]\.?m)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?(?: ?([ap])\.?m\.?)?/;
const OFFSET = /^(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?$/;

function minutesFromUtc(zone: string): number {
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  if (sign === undefined) return zone === '' ? 0 : (ZONES.get(zone) ?? Number.NaN) * 60;
  return Number(hours) > 14 ? Number.NaN : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function monthNumber(month: string): number {
  return Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}

function pad(part: string | number): string {
  return String(part).padStart(2, '0');
}

export function readDate(spelling: string): DateReading {
  const text = withoutMarkup(spelling).toLowerCase().replace(/\s+/g, ' ').replace(WEEKDAY, '');
  const date = DAYS.map((form) => form.exec(text)).find((match) => match !== null);
  if (!date?.groups) return { fault: /^\d\d?[-/.]\d\d?[-/.]\d\d\b/.test(text) ? 'ambiguous' : 'unreadable' };
  const pair = [Number(date.groups.either), Number(date.groups.other)];
  const { year, month = String(Math.min(...pair)), day = Math.max(...pair) } = date.groups;
  if (Math.max(...pair) <= 12 && pair[0] !== pair[1]) return { fault: 'ambiguous' };

  const rest = text.slice(date[0].length);
  const [clock = '', hours = 0, minutes = 0, seconds = 0, half] = CLOCK.exec(rest) ?? [];
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : hours;
  const zone = rest.slice(clock.length).trim();
  const offset = minutesFromUtc(zone.replace(/^\((.*)\)$/, '$1'));
  const local = `${year}-${pad(monthNumber(month))}-${pad(day)}T${pad(hour)}:${pad(minutes)}:${pad(seconds)}Z`;
  const ms = Date.parse(local);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(ms + offset) || timestamp(ms) !== local) return { fault: 'unreadable' };
  return { time: timestamp(ms - offset * MINUTE), zoneless: zone === '' };
}

/** As a task's field has it: with no `Z` if it has no zone. */
export function readTime(spelling: string): string | null {
  const date = readDate(spelling);
  if (!('time' in date)) return null;
  return date.zoneless ? date.time.slice(0, -1) : date.time;
}
