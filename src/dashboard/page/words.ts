import { computed, type Signal, signal } from '@preact/signals';
import type { Session } from '../../store/local/sessions.ts';
import type { Progress } from '../../task/goal.ts';
import type { Status } from '../../task/task.ts';
import { describeDuration, MINUTE } from '../../task/time.ts';

export const STATUS_NAMES: Record<Status, string> = {
  queued: 'Queued',
  'in-progress': 'In progress',
  'in-review': 'In review',
  blocked: 'Blocked',
  completed: 'Completed',
  cancelled: 'Cancelled',
};

export const DOING: Record<Session['mode'], string> = {
  work: 'Working',
  review: 'Reviewing',
  plan: 'Planning',
  gate: 'Checking',
  publish: 'Publishing',
  triage: 'Triage',
};

/** The team's, which its days and schedules follow. Until it is known, the browser's. */
export const timezone: Signal<string | undefined> = signal<string | undefined>(undefined);

const formats = computed(() => {
  const format = (parts: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat(undefined, { ...parts, timeZone: timezone.value });
  const time = { hour: 'numeric', minute: '2-digit' } as const;
  const date = { ...time, month: 'short', day: 'numeric' } as const;
  const year = { year: 'numeric' } as const;
  return { time: format(time), date: format(date), year: format(year), whole: format({ ...date, ...year }) };
});

export const clock = (at: number): string => formats.value.time.format(at);

export function moment(at: string): string {
  const time = Date.parse(at);
  if (Number.isNaN(time)) return at;
  const { year, date, whole } = formats.value;
  return (year.format(time) === year.format() ? date : whole).format(time);
}

/** For a day such as 2026-04-13, which is in no zone. */
export function dayName(day: string): string {
  const year = new Date().toLocaleDateString('en-US', { year: 'numeric', timeZone: timezone.value });
  const parts = { month: 'short', day: 'numeric', year: day.startsWith(year) ? undefined : 'numeric' } as const;
  return new Date(day).toLocaleDateString(undefined, { ...parts, timeZone: 'UTC' });
}

/** A commit's subject, less what the task's timeline says beside it. One that names several tasks keeps them all. */
export const eventText = (subject: string, id: string, by: string): string =>
  (subject.startsWith(`${id}: `) ? subject.slice(id.length + 2) : subject).replace(` (${by})`, '');

/** The page has a board for what the terminal lists. */
export const withoutListHint = (refusal: string): string => refusal.replace(/\s*See the tasks with.*/, '');

export const progressText = ({ completed, parts }: Progress): string =>
  parts === 0 ? 'No parts yet' : `${completed} of ${counted(parts, 'part')} completed`;

export const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

export function ago(at: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(at)) / MINUTE);
  return minutes < 1 ? 'just now' : `${describeDuration(minutes * MINUTE).split(' ')[0]} ago`;
}
