// The tasks that a batch's leader takes along. Each has a gate session, which the leader holds, so nothing else starts on it.
import type { Project } from '../../forge/project.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { followersOf } from '../../schedule/merge-queue.ts';
import { submittedTasks } from '../../schedule/plan.ts';
import { type OpenSession, openSession, readSession, removeSession, stopReason } from '../../store/local/sessions.ts';
import { openView, type View } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import type { Pass } from './pass.ts';

const TICK_MS: number = 250;

export interface Followers {
  tasks: Task[];
  /** Aborts when one of them is told to stop, as when it is cancelled: the batch's check is then worth nothing. */
  signal: AbortSignal;
  isStopped(id: string): boolean;
  /** Lets go of all but these. */
  keep(ids: string[]): void;
}

export async function withFollowers<T>(
  { run, team: { root }, task: leader, locked }: Pass,
  project: Project,
  use: (followers: Followers) => Promise<T>,
): Promise<T> {
  const held = new Map<string, OpenSession>();
  const keep = (ids: string[]): void => {
    for (const [id, { session, lock }] of [...held].filter(([each]) => !ids.includes(each))) {
      held.delete(id);
      removeSession(root, session.id);
      lock.release();
    }
  };
  const isStopped = (id: string): boolean => {
    const session = held.get(id)?.session.id ?? '';
    return readSession(root, session) === null || stopReason(root, session) !== null;
  };
  const inLine = (view: View): Task[] => {
    const state = teamState(view, run.runtime.now());
    return followersOf(leader, submittedTasks(state), state);
  };
  const hold = (view: View, now: number): Task[] => {
    keep([]);
    const tasks = inLine(view);
    for (const { id, agent, attempts } of tasks) {
      const onTask = { agent, task: id, project: project.name, attempt: attempts, resumed: true };
      held.set(
        id,
        openSession(root, { ...onTask, mode: 'gate', startedAt: timestamp(now), engine: null, budgetUsd: 0 }),
      );
    }
    return tasks;
  };
  const stop = new AbortController();
  const watch = setInterval(() => [...held.keys()].some(isStopped) && stop.abort(), TICK_MS);
  try {
    const tasks = inLine(await openView(root)).length === 0 ? [] : await locked(async (tx, _, now) => hold(tx, now));
    return await use({ tasks: tasks === 'over' ? [] : tasks, signal: stop.signal, isStopped, keep });
  } finally {
    clearInterval(watch);
    keep([]);
  }
}
