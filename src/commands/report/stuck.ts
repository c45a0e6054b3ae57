import type { Board } from '../../store/read/board.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { isFinished, type Task } from '../../task/task.ts';

export interface Stuck extends Pick<Task, 'agent' | 'title'> {
  task: string;
  why: string;
}

/** Null for a task that is under way, or only waits its turn. */
function whyStuck(task: Task, { statusOf }: Board): string | null {
  if (task.status === 'blocked' && task.blockedReason !== null) return task.blockedReason;
  const unmet = unmetDependencies(task, statusOf).map((id) => `${id} (${statusOf(id) ?? 'unknown'})`);
  if (task.status === 'blocked') return unmet.length > 0 ? `Waits on ${unmet.join(', ')}` : 'Blocked, with no reason';
  if (task.status === 'in-review' && task.waiting !== null) return `Not merged yet: ${task.waiting}`;
  if (task.claimedBy !== null) return null;
  if (task.strikes > 0) return `No progress in its last ${task.strikes === 1 ? 'session' : `${task.strikes} sessions`}`;
  return task.status === 'queued' && task.returned !== null ? `Came back: ${task.returned}` : null;
}

/** Causes come before the tasks that only wait on them. */
export function stuckTasks(board: Board): Stuck[] {
  const follows = (task: Task): number => Number(task.status === 'blocked' && task.blockedReason === null);
  return board.tasks
    .filter((task) => !isFinished(task))
    .sort((a, b) => follows(a) - follows(b) || a.priority - b.priority)
    .flatMap((task) => {
      const why = whyStuck(task, board);
      return why === null ? [] : [{ task: task.id, agent: task.agent, title: task.title, why }];
    });
}
