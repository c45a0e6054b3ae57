import type { Task, TaskChanges } from '../task/task.ts';
import { DAY, HOUR, MINUTE, SECOND, timestamp } from '../task/time.ts';
import type { Limits } from '../team/settings.ts';
import type { Spending } from './spending.ts';

/** The cap that this task has used up, in words. Null if it may have another session. */
export function exhaustion(
  task: Pick<Task, 'status' | 'attempts' | 'strikes' | 'commit'>,
  limits: Limits,
): string | null {
  // A submission gets its checks, however many sessions it took.
  if (task.status === 'in-review' && task.commit === null) return null;
  if (task.strikes >= limits.attempts) {
    const lacking =
      task.status === 'in-review' ? 'reviews in a row gave no verdict' : 'sessions in a row made no progress';
    return `${task.strikes} ${lacking} (limits.attempts)`;
  }
  const spent = task.status !== 'in-review' && task.attempts >= limits.sessions_per_task;
  return spent ? `${task.attempts} sessions did not finish it (limits.sessions_per_task)` : null;
}

/** `refunded`: the session never had its chance. `excused`: it counts, but what ended it was not the agent. */
export type Outcome = 'progress' | 'no-progress' | 'excused' | 'refunded';

function doubled(first: number, times: number, most: number): number {
  return Math.min(first * 2 ** Math.min(times, 30), Math.max(first, most));
}

/** A task's counters after a session on it. */
export function countersAfter(task: Task, mode: 'work' | 'review' | 'plan', outcome: Outcome): TaskChanges {
  if (outcome === 'refunded') return mode === 'review' ? {} : { attempts: Math.max(0, task.attempts - 1) };
  if (outcome === 'excused') return {};
  return { strikes: outcome === 'progress' ? 0 : task.strikes + 1 };
}

/** When a task may be tried again after this many fruitless sessions. Null is at once. */
export function retryTime(strikes: number, limits: Limits, now: number): string | null {
  if (strikes === 0 || limits.retry_delay === 0) return null;
  return timestamp(now + doubled(limits.retry_delay, strikes - 1, DAY));
}

/**
 * How many tries have met this outage since it began. Calls that ran together are one try, and one that was under way
 * by then does not show that it is over.
 */
export function outageStreak(calls: Spending[], outage: string): number {
  let streak: Spending[] = [];
  for (const call of calls) {
    const beganAfter = (earlier: Spending | undefined): boolean => call.started >= (earlier?.ended ?? '');
    if (call.outcome === outage && beganAfter(streak.at(-1))) streak.push(call);
    if (call.outcome !== outage && beganAfter(streak[0])) streak = [];
  }
  return streak.length;
}

/** When to try a runner or a project again: at the reset that it named, or after a wait that doubles. */
export function outageEnd(
  outage: string,
  resetsAt: number | null,
  streak: number,
  limits: Limits,
  now: number,
): number {
  if (outage === 'unavailable') return now + doubled(30 * MINUTE, streak, 6 * HOUR);
  // Whatever the delay and the reset, one that keeps refusing is not asked in a tight loop.
  const persists = streak >= 5;
  const wait = doubled(Math.max(limits.retry_delay, persists ? 2 * SECOND : 0), streak, HOUR);
  if (resetsAt === null || resetsAt <= now) return now + wait;
  return Math.max(Math.min(resetsAt, now + 7 * DAY), persists ? now + wait : 0);
}
