import { inheritedPriorities, unmetDependencies } from '../task/dependencies.ts';
import { isGoal } from '../task/goal.ts';
import { isFinished, type Task } from '../task/task.ts';
import { agentsCalled } from './chains.ts';
import { heldByGoal } from './goals.ts';
import { activePauses, describePause } from './pauses.ts';
import { exhaustion } from './retries.ts';
import { projectOf, type TeamState } from './team-state.ts';

export function isDue(task: Task, now: number): boolean {
  return task.notBefore === null || Date.parse(task.notBefore) <= now;
}

/** Why no session can take this task now, whoever is free. Null if one can. */
export function whyNotReady(task: Task, state: TeamState): string | null {
  if (task.status !== 'queued' && task.status !== 'in-progress') return `it is ${task.status}`;
  if (state.faulty.has(task.id)) return 'it or its queue has an error: see crewtab lint';
  if (task.claimedBy !== null) return `${task.claimedBy} has claimed it`;
  if (state.running.some((run) => run.task === task.id)) return 'a session holds it';
  const unmet = unmetDependencies(task, state.statusOf);
  if (unmet.length > 0) return `it waits on ${unmet.join(', ')}`;
  const held = heldByGoal(task, state);
  if (held !== null) return held;
  if (!isDue(task, state.now)) return `it is not due before ${task.notBefore}`;
  const pause = activePauses(state.pauses, state.now).find(
    ({ scope, name }) => scope === 'project' && name === projectOf(task, state.settings),
  );
  return pause ? describePause(pause) : exhaustion(task, state.settings.limits);
}

/** Begun work goes first: what was cut short, then what came back from review. */
export function stage(task: Task): number {
  if (task.status === 'in-progress') return 0;
  return task.returned === null ? 2 : 1;
}

/** What limits.wip counts, and what adds to it. */
export const inProgress = (agent: string, tasks: Task[]): number =>
  tasks.filter((task) => task.agent === agent && task.status === 'in-progress' && !isGoal(task)).length;
export const opensTask = (task: Task): boolean => task.status === 'queued' && !isGoal(task);

/** Once begun, a task stays with its agent, who has its checkpoint and is not to review it. */
function mayTake(agent: string, task: Task, state: TeamState): boolean {
  const isOpen = task.role !== null && task.startedAt === null && opensTask(task) && task.reviewer !== agent;
  return isOpen && agentsCalled(task.role ?? '', state).includes(agent);
}

export interface ReadyTask {
  task: Task;
  priority: number;
}

/** For each agent, the tasks that could start, the next one first. */
export function readyTasks(state: TeamState): Map<string, ReadyTask[]> {
  const open = state.tasks.filter((task) => !isFinished(task));
  const candidates = open.filter((task) => whyNotReady(task, state) === null);
  const priorities = inheritedPriorities(candidates.length > 0 ? open : []);
  const ready = new Map<string, ReadyTask[]>();
  for (const agent of state.settings.agents) {
    const atLimit = inProgress(agent, open) >= state.settings.limits.wip;
    const order = state.orders.get(agent) ?? [];
    const place = ({ task }: ReadyTask): number => (order.includes(task.id) ? order.indexOf(task.id) : order.length);
    const line = candidates
      .filter((task) => (task.agent === agent || mayTake(agent, task, state)) && !(atLimit && task.status === 'queued'))
      .map((task) => ({ task, priority: priorities.get(task.id) ?? task.priority }))
      .sort((a, b) => stage(a.task) - stage(b.task) || place(a) - place(b) || a.priority - b.priority);
    ready.set(agent, line);
  }
  return ready;
}
