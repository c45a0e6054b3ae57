// Leaves the owner a share of their subscription.
import { DAY, MINUTE, timestamp } from '../task/time.ts';
import type { Settings } from '../team/settings.ts';
import { type RunnerWindow, windowName } from '../team/usage-window.ts';
import type { Pause } from './pauses.ts';

/** Those that have not been reset. A reset that is further off than its window is long comes of a wrong clock. */
export function openWindows(windows: RunnerWindow[], { auth }: Settings, now: number): RunnerWindow[] {
  if (auth === 'api-key') return [];
  return windows.filter(({ resetsAt, minutes }) => resetsAt > now && resetsAt < now + minutes * MINUTE + DAY);
}

/** They are worked out and never stored, so a higher limit lifts one at once. The longest comes first. */
export function windowPauses(open: RunnerWindow[], { limits }: Settings, now: number): Pause[] {
  // Past 100% a runner may go on with extra usage, and one that cannot says so itself.
  const full = open.filter(({ percent }) => limits.subscription < 100 && percent >= limits.subscription);
  return full
    .sort((a, b) => b.resetsAt - a.resetsAt)
    .map((window) => ({
      scope: 'runner',
      name: window.runner,
      model: '',
      since: timestamp(now),
      until: timestamp(window.resetsAt),
      reason: `${Math.floor(window.percent)}% of its ${windowName(window)} usage window is used, and limits.subscription is ${limits.subscription}%`,
    }));
}
