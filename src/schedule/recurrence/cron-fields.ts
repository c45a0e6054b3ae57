// Checks a cron expression as system cron would. Every command loads this, and croner would add a millisecond to each.
const MONTHS: string[] = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const WEEKDAYS: string[] = 'sun mon tue wed thu fri sat'.split(' ');
const MONTH_DAYS: number[] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

type Range = [low: number, high: number, names: string[]];
const RANGES: Range[] = [
  [0, 59, []],
  [0, 23, []],
  [1, 31, []],
  [1, 12, MONTHS],
  [0, 7, WEEKDAYS],
];

export interface CronRepeat {
  kind: 'cron';
  /** Each field as `*` or a list of numbers. */
  pattern: string;
  /** Cron takes a day that fits either day field, unless one of them starts with a star. */
  bothDays: boolean;
  timesADay: number;
}

function valuesOf(part: string, [low, high, names]: Range): number[] {
  const [, star, first, last, step] = /^(?:(\*)|(\w+)(?:-(\w+))?)(?:\/([1-9]\d?))?$/.exec(part) ?? [];
  const number = (word = ''): number => {
    if (/^\d+$/.test(word)) return Number(word);
    return names.includes(word) ? names.indexOf(word) + low : Number.NaN;
  };
  const from = star ? low : number(first);
  const to = star || (last === 'sun' && names === WEEKDAYS && from > 0) ? high : number(last ?? first);
  if (!(low <= from && from <= to && to <= high) || (step && !star && !last)) return [];
  return Array.from({ length: to - from + 1 }, (_, at) => from + at).filter((_, at) => at % Number(step ?? 1) === 0);
}

/** Null for what is no cron expression, or names a day that never comes. */
export function readCron(text: string): CronRepeat | null {
  const fields = text.split(' ');
  const parts = RANGES.map((range, at) => (fields[at] ?? '').split(',').map((part) => valuesOf(part, range)));
  if (fields.length !== RANGES.length || parts.flat().some((values) => values.length === 0)) return null;
  const values = parts.map((field) => [...new Set(field.flat())]);
  const [minutes = [], hours = [], days = [], months = []] = values;
  const bothDays = [fields[2], fields[4]].some((field) => field?.startsWith('*'));
  if (bothDays && !months.some((month) => Math.min(...days) <= (MONTH_DAYS[month - 1] ?? 0))) return null;
  // A star in the time stays: such a job goes by the real hours at a clock change, and any other by the wall clock.
  const spelled = fields.map((field, at) => (field === '*' || (at < 2 && /^\*\/\d$/.test(field)) ? field : values[at]));
  return { kind: 'cron', pattern: spelled.join(' '), bothDays, timesADay: minutes.length * hours.length };
}
