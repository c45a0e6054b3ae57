import * as z from 'zod/mini';
import { SECOND } from '../task/time.ts';
import type { Limits, ProjectSettings } from '../team/settings.ts';
import { retryTime } from './retries.ts';

const time = z.union([z.iso.datetime(), z.literal('')]);

export const paceRow = z.object({
  project: z.string(),
  /** The last merge, and the last publish that may have gone out. */
  merged: time,
  published: time,
  /** Since when there is something to publish. */
  wanted: time,
  /** The session that is publishing. */
  running: z.string(),
  /** Publishes in a row that failed, when the last did, and why. */
  failures: z.coerce.number().check(z.nonnegative()),
  failed: time,
  error: z.string(),
});
export type Pace = z.infer<typeof paceRow>;

export function paceIn(paces: Pace[], project: string): Pace {
  const fresh = { project, merged: '', published: '', wanted: '', running: '', failures: 0, failed: '', error: '' };
  return paces.find((row) => row.project === project) ?? fresh;
}

/** Records are cut to the second, so one is added: an interval is never shorter than it was set. */
function after(last: string, interval: number | undefined): number {
  return last === '' || !interval ? 0 : Date.parse(last) + interval + SECOND;
}

export function nextMergeAt(pace: Pace, project: ProjectSettings | undefined): number {
  return after(pace.merged, project?.merge_every);
}

/** Null if nothing is to be published, or it has failed too often. */
export function nextPublishAt(pace: Pace, project: ProjectSettings | undefined, limits: Limits): number | null {
  if (!project?.publish || pace.wanted === '' || pace.failures >= limits.attempts) return null;
  const retry = pace.failed === '' ? null : retryTime(pace.failures, limits, Date.parse(pace.failed));
  return Math.max(after(pace.published, project.publish.every), retry === null ? 0 : Date.parse(retry));
}
