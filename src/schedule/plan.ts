// Every start of a session is decided here.

import { isGoal } from '../task/goal.ts';
import { awaitsReview, reviewerOf } from '../task/review-policy.ts';
import type { Task } from '../task/task.ts';
import { timestamp } from '../task/time.ts';
import { admit, isSession, whyNoWorker } from './admit.ts';
import { nextAtGate } from './merge-queue.ts';
import { nextPublishAt, paceIn } from './pacing.ts';
import { activePauses, type Engine, pauseOn } from './pauses.ts';
import { inProgress, isDue, opensTask, readyTasks, stage } from './ready-tasks.ts';
import { exhaustion } from './retries.ts';
import { type Running, reviewPolicy, type TeamState } from './team-state.ts';

export type SessionStart = { mode: 'work' | 'review' | 'plan'; agent: string; task: Task; budgetUsd: number } & Engine;
export type GateStart = { mode: 'gate'; agent: string; task: Task; budgetUsd: 0 };
export type PublishStart = { mode: 'publish'; project: string };
export type TaskStart = SessionStart | GateStart;
export type Start = TaskStart | PublishStart;

interface Candidate {
  mode: SessionStart['mode'];
  agent: string;
  task: Task;
  rank: number[];
}

export const modeFor = (task: Task): 'plan' | 'work' => (isGoal(task) ? 'plan' : 'work');

function byRank(a: Candidate, b: Candidate): number {
  return a.rank.map((value, at) => value - (b.rank[at] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Those that no session holds. */
export function submittedTasks(state: TeamState): Task[] {
  return state.tasks
    .filter((task) => task.status === 'in-review' && !state.faulty.has(task.id) && state.roles.has(task.agent))
    .filter((task) => !isGoal(task) && !state.running.some((run) => run.task === task.id))
    .sort((a, b) => a.priority - b.priority);
}

function gateStarts(submitted: Task[], state: TeamState): GateStart[] {
  return nextAtGate(submitted, state).map((task) => ({ mode: 'gate', agent: task.agent, task, budgetUsd: 0 }));
}

/** Why the project's publish cannot start now. Null if it can. */
export function whyNoPublish(project: string, state: TeamState): string | null {
  const { projects, limits } = state.settings;
  const pace = paceIn(state.paces, project);
  const due = nextPublishAt(pace, projects[project], limits);
  if (due === null) return 'there is nothing to publish';
  if (due > state.now) return `it goes out by itself after ${timestamp(due)}`;
  if (pace.running !== '') return 'it follows the publish that is running';
  if (pauseOn('crewtab', activePauses(state.pauses, state.now))) return 'it goes out when the team is resumed';
  return state.shortage;
}

/** The pass through the gate that the owner's approval of this task calls for. Other submissions do not take its turn. */
export function planGate(state: TeamState, id: string): GateStart[] {
  const submitted = submittedTasks(state).filter((task) => task.id === id);
  return state.shortage === null ? gateStarts(submitted, state) : [];
}

/** What to start now for these agents, in order. A project's publish is no agent's, so any heartbeat starts it. */
export function planStarts(state: TeamState, agents: string[]): Start[] {
  if (state.shortage !== null) return [];
  const publishes = Object.keys(state.settings.projects)
    .filter((project) => whyNoPublish(project, state) === null)
    .map((project): PublishStart => ({ mode: 'publish', project }));
  return [...publishes, ...taskStarts(state, agents)];
}

function taskStarts(state: TeamState, agents: string[]): TaskStart[] {
  const policy = reviewPolicy(state.settings, state.roles);
  const submitted = submittedTasks(state);
  const starts: TaskStart[] = gateStarts(
    submitted.filter((task) => agents.includes(task.agent)),
    state,
  );
  const reviews = submitted
    .filter((task) => isDue(task, state.now) && exhaustion(task, state.settings.limits) === null)
    .flatMap((task): Candidate[] => {
      if (policy === null || !awaitsReview(task, policy)) return [];
      return [{ mode: 'review', agent: reviewerOf(task, policy), task, rank: [task.priority] }];
    });
  const ready = readyTasks(state);
  // Among equals, the agent with the fewest sessions goes first, and then the one that has waited longest.
  const lastEnded = new Map(state.spending.map((row) => [row.agent, row.ended]));
  const lastServed = new Map([...lastEnded].map(([agent, ended]) => [agent, Date.parse(ended)]));
  const running = (): Running[] => [...state.running, ...starts.map((start) => ({ ...start, task: start.task.id }))];
  const nextFor = (agent: string): Candidate[] => {
    const opened = starts.filter((start) => start.agent === agent && opensTask(start.task)).length;
    const isFull = opened > 0 && inProgress(agent, state.tasks) + opened >= state.settings.limits.wip;
    const next = ready
      .get(agent)
      ?.find(
        ({ task }) =>
          !starts.some((start) => start.task.id === task.id) &&
          !(isFull && opensTask(task)) &&
          !whyNoWorker(agent, task, state),
      );
    if (next === undefined) return [];
    const sessions = running().filter((run) => run.agent === agent && isSession(run)).length;
    const rank = [
      stage(next.task),
      next.priority,
      sessions,
      lastServed.get(agent) ?? 0,
      Number(next.task.agent !== agent),
    ];
    return [{ mode: modeFor(next.task), agent, task: next.task, rank }];
  };
  const tryToStart = ({ mode, agent, task }: Candidate): boolean => {
    const admission = admit(agent, { ...state, running: running() }, task);
    if ('refused' in admission) return false;
    starts.push({ mode, agent, task, ...admission });
    return true;
  };

  for (const review of reviews.sort(byRank)) if (agents.includes(review.agent)) tryToStart(review);
  const free = new Set(state.settings.agents.filter((agent) => agents.includes(agent)));
  for (;;) {
    const [best] = [...free].flatMap(nextFor).sort(byRank);
    if (best === undefined) return starts;
    if (!tryToStart(best)) free.delete(best.agent);
  }
}
