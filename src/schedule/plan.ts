import { awaitsReview, reviewerOf } from '../task/review-policy.ts';
import type { Task } from '../task/task.ts';
import { activePauses, availableEngine, describePause, type Engine, pauseOn, runnerPauses } from './pauses.ts';
import { isDue, readyTasks, stage } from './ready-tasks.ts';
import { exhaustion } from './retries.ts';
import { budgetFor, fullBudget, lastDay, sessionsIn } from './spending.ts';
import { projectOf, type Running, reviewPolicy, type TeamState } from './team-state.ts';

export type SessionStart = { mode: 'work' | 'review'; agent: string; task: Task; budgetUsd: number } & Engine;
export type Start = SessionStart | { mode: 'gate'; agent: string; task: Task; budgetUsd: 0 };

export type Admission = (Engine & { budgetUsd: number }) | { refused: string };

const isSession = (run: Running): boolean => run.mode === 'work' || run.mode === 'review';

/** Whether this agent may start a session now, and on what. Every session passes through here. */
export function admit(agent: string, state: TeamState): Admission {
  const { limits } = state.settings;
  const role = state.roles.get(agent);
  const pauses = activePauses(state.pauses, state.now);
  const pause = pauseOn(agent, pauses);
  if (role === undefined) return { refused: `${agent}'s role has an error: see crewtab lint` };
  if (pause !== undefined) return { refused: describePause(pause) };
  if (state.shortage !== null) return { refused: state.shortage };
  // An agent also waits for its own merge, so that its next task builds on it.
  const busy = state.running.find((run) => run.agent === agent && run.mode !== 'triage');
  if (busy !== undefined) return { refused: `${agent} is busy with ${busy.task}` };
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
  const engine = availableEngine(role, state.settings, pauses);
  return engine === null ? { refused: `${agent}'s runner is paused: see crewtab status` } : { ...engine, budgetUsd };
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

interface Candidate {
  mode: 'work' | 'review';
  agent: string;
  task: Task;
  rank: number[];
}

function byRank(a: Candidate, b: Candidate): number {
  return a.rank.map((value, at) => value - (b.rank[at] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** One at a time for each project, which keeps its merges serial. Without a project, one for each agent. */
function gateStarts(submitted: Task[], state: TeamState): Start[] {
  const lane = (task: Task): string => projectOf(task, state.settings) ?? `agent ${task.agent}`;
  const atGate = new Set(state.running.filter((run) => run.mode === 'gate').map((run) => run.task));
  const taken = new Set(state.tasks.filter((task) => atGate.has(task.id)).map(lane));
  const pauses = activePauses(state.pauses, state.now);
  const starts: Start[] = [];
  for (const task of submitted) {
    if (taken.has(lane(task)) || state.waitingAtGate.has(task.id) || pauseOn(task.agent, pauses)) continue;
    taken.add(lane(task));
    starts.push({ mode: 'gate', agent: task.agent, task, budgetUsd: 0 });
  }
  return state.shortage === null ? starts : [];
}

/** What to start now for these agents, in order. */
export function planStarts(state: TeamState, agents: string[]): Start[] {
  const policy = reviewPolicy(state.settings, state.roles);
  const submitted = state.tasks
    .filter((task) => task.status === 'in-review' && !state.faulty.has(task.id) && state.roles.has(task.agent))
    .filter((task) => !state.running.some((run) => run.task === task.id))
    .sort((a, b) => a.priority - b.priority);
  const starts = gateStarts(
    submitted.filter((task) => agents.includes(task.agent) && !awaitsReview(task, policy)),
    state,
  );

  const reviews = submitted
    .filter((task) => isDue(task, state.now) && exhaustion(task, state.settings.limits) === null)
    .flatMap((task): Candidate[] => {
      if (policy === null || !awaitsReview(task, policy)) return [];
      return [{ mode: 'review', agent: reviewerOf(task, policy), task, rank: [-1, task.priority] }];
    });
  // Among equals, the agent that has waited longest goes first.
  const lastEnded = new Map(state.spending.map((row) => [row.agent, row.ended]));
  const lastServed = new Map([...lastEnded].map(([agent, ended]) => [agent, Date.parse(ended)]));
  const work = [...readyTasks(state)].flatMap(([agent, [next]]): Candidate[] => {
    if (next === undefined) return [];
    return [
      { mode: 'work', agent, task: next.task, rank: [stage(next.task), next.priority, lastServed.get(agent) ?? 0] },
    ];
  });

  for (const { mode, agent, task } of [...reviews, ...work].sort(byRank)) {
    if (!agents.includes(agent)) continue;
    const running = [...state.running, ...starts.map((start) => ({ ...start, task: start.task.id }))];
    const admission = admit(agent, { ...state, running });
    if (!('refused' in admission)) starts.push({ mode, agent, task, ...admission });
  }
  return starts;
}
