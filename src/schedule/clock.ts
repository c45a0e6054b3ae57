import { DAY } from '../task/time.ts';

/** No drift or change of zone explains a past event that is dated over a day from now: the clock was wrong then. */
export function isAhead(time: string | null, now: number): boolean {
  return Date.parse(time ?? '') > now + DAY;
}
