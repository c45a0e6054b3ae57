import type { Task } from '../task/task.ts';
import { labelOf } from '../team/workers.ts';
import { roomInGoal } from './goals.ts';
import {
  activePauses,
  availableEngine,
  describePause,
  type Engine,
  type Pause,
  pauseOn,
  runnerPauses,
} from './pauses.ts';
import { budgetFor, fullBudget, lastDay, sessionsIn } from './spending.ts';
import { projectOf, type Running, type TeamState } from './team-state.ts';
import { pausesOnAll, workersFor } from './worker-pauses.ts';

export type Admission = (Engine & { budgetUsd: number }) | { refused: string };

export const isSession = (run: Running): boolean => ['work', 'review', 'plan'].includes(run.mode);

/** The pauses that the session's workers all share, or why it has no worker. */
function onWorkers(agent: string, task: Task | null, state: TeamState): Pause[] | { lack: string } {
  if (!state.workers?.size) return [];
  const project = task && projectOf(task, state.settings);
  const workers = state.workers.get(labelOf(state, agent, project) ?? '');
  if (!Array.isArray(workers)) return workers ?? [];
  const [role, active] = [state.roles.get(agent), activePauses(state.pauses, state.now)];
  const fit = workersFor('project', project, workers, active);
  const shared = pausesOnAll(fit, active);
  const isOut = fit.length === 0 || (role && availableEngine(role, state.settings, shared, task) === null);
  return isOut ? { lack: 'each of its workers is paused: see crewtab status' } : shared;
}

/** Why this agent's session on the task would find no worker. Null if it would, or needs none. */
export function whyNoWorker(agent: string, task: Task | null, state: TeamState): string | null {
  const found = onWorkers(agent, task, state);
  return 'lack' in found ? found.lack : null;
}

/** Whether this agent may start a session now, and on what. Every session passes through here. */
export function admit(agent: string, state: TeamState, task: Task | null = null): Admission {
  const { limits } = state.settings;
  const role = state.roles.get(agent);
  const pauses = activePauses(state.pauses, state.now);
  const pause = pauseOn(agent, pauses);
  if (role === undefined) return { refused: `${agent}'s role has an error: see crewtab lint` };
  if (pause !== undefined) return { refused: describePause(pause) };
  if (state.shortage !== null) return { refused: state.shortage };
  const shared = onWorkers(agent, task, state);
  if ('lack' in shared) return { refused: shared.lack };
  // With no review in between, an agent that takes one task at a time waits for its merge, so that the next builds on it.
  const awaitsMerge = state.settings.review === 'none' && role.sessions === 1;
  const busy = state.running.filter(
    (run) => run.agent === agent && (isSession(run) || (awaitsMerge && run.mode === 'gate')),
  );
  if (busy.length >= role.sessions)
    return { refused: `${agent} is busy with ${busy.map((run) => run.task).join(', ')}` };
  const sessions = state.running.filter(isSession).length;
  if (sessions >= limits.sessions) return { refused: `limits.sessions (${limits.sessions}) are running` };
  const day = lastDay(state.spending, state.now);
  if (sessions + sessionsIn(day) >= limits.sessions_per_day) {
    return { refused: `limits.sessions_per_day (${limits.sessions_per_day}) is used up` };
  }
  const budgetUsd = budgetFor(agent, day, state.running, limits);
  // Running sessions give back most of what they hold, which is better than starting on a crumb.
  if (budgetUsd === 0 || budgetUsd < budgetFor(agent, day, [], limits) / 2)
    return { refused: "the day's budget is spent, or held by running sessions" };
  const room = task === null ? Infinity : roomInGoal(task, state);
  if (room === 0) return { refused: "its goal's budget is spent, or held by running sessions" };
  const engine = availableEngine(role, state.settings, [...pauses, ...shared], task);
  if (engine === null) return { refused: `${agent}'s runner is paused: see crewtab status` };
  return { ...engine, budgetUsd: Math.min(budgetUsd, room) };
}

const TRIAGE_USD: number = 0.5;

/** What a heartbeat's call may spend, or null if it may not be made. It takes no session's slot. */
export function triageBudget(agent: string, state: TeamState): number | null {
  const { limits, runner } = state.settings;
  const role = state.roles.get(agent);
  const pauses = activePauses(state.pauses, state.now);
  if (role === undefined || state.shortage !== null || pauseOn(agent, pauses)) return null;
  if (runnerPauses(role.runner ?? runner, pauses).length > 0) return null;
  const room = budgetFor(agent, lastDay(state.spending, state.now), state.running, limits);
  // A call on a crumb would fail, and count against the messages that it carried.
  return room > 0 && room >= Math.min(TRIAGE_USD, fullBudget(limits)) / 10 ? Math.min(TRIAGE_USD, room) : null;
}
