import type { Session } from '../../store/local/sessions.ts';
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

const PARTS: Intl.DateTimeFormatOptions = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' };
const THIS_YEAR = new Intl.DateTimeFormat(undefined, PARTS);
const OTHER_YEAR = new Intl.DateTimeFormat(undefined, { ...PARTS, year: 'numeric' });

export function moment(at: string): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return at;
  return (date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

export const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

export function ago(at: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(at)) / MINUTE);
  return minutes < 1 ? 'just now' : `${describeDuration(minutes * MINUTE).split(' ')[0]} ago`;
}
