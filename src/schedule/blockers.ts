// Who is to deal with a blocked task: the manager first where it can, and then the owner.
import * as z from 'zod/mini';
import { unmetDependencies } from '../task/dependencies.ts';
import type { Task } from '../task/task.ts';
import { isDue } from './ready-tasks.ts';
import type { TeamState } from './team-state.ts';

export const blockerRow = z.object({
  task: z.string(),
  /** Identifies one block of the task, so that the row says nothing of a later one. */
  block: z.string(),
  since: z.iso.datetime(),
  /** `manager`: the owner has not been told. `both`: either may free it. `owner`: no agent may. */
  with: z.enum(['manager', 'both', 'owner']),
  /** How often an agent has freed the task since the owner last did. */
  freed: z.pipe(z.string().check(z.regex(/^\d+$/)), z.transform(Number)),
});
export type Blocker = z.infer<typeof blockerRow>;

/** After this, a task that blocks again is the owner's, or two agents could pass it to and fro all night. */
export const MOST_FREED: number = 3;

/** Tasks that have waited past limits.blocked_time. Of a chain, only the link at its head counts. */
export function overdueWaits({ tasks, statusOf, faulty, now, settings }: TeamState): Task[] {
  const later = new Set(tasks.filter((task) => !isDue(task, now)).map(({ id }) => id));
  return tasks.filter((task) => {
    if (task.status !== 'blocked' || task.blockedReason !== null || faulty.has(task.id)) return false;
    const since = task.blockedAt ?? task.createdAt;
    if (since === null || now - Date.parse(since) < settings.limits.blocked_time) return false;
    const unmet = unmetDependencies(task, statusOf);
    return unmet.length > 0 && unmet.every((id) => statusOf(id) !== 'blocked' && !later.has(id));
  });
}

/** Whether the manager has had its chance. A long wait that it has seen to still takes time to end. */
export function isPastManager(task: Task, row: Blocker, isRead: boolean, { now, settings }: TeamState): boolean {
  const age = now - Date.parse(row.since);
  if (task.blockedReason === null) return age >= settings.limits.blocked_time;
  return isRead || age >= 3 * settings.heartbeat.every;
}
