import { awaitsReview, reviewerOf } from '../task/review-policy.ts';
import { activePauses, pauseOn } from './pauses.ts';
import type { Start } from './plan.ts';
import { projectOf, reviewPolicy, type TeamState } from './team-state.ts';

/** An owner who is to review a pull request may answer on GitHub, so each heartbeat looks there. */
export function pullRequestStarts(state: TeamState, planned: Start[], agents: string[]): Start[] {
  const policy = reviewPolicy(state.settings, state.roles);
  const pauses = activePauses(state.pauses, state.now);
  const atGate = [
    ...state.running.map(({ mode, task }) => ({ mode, id: task })),
    ...planned.map(({ mode, task }) => ({ mode, id: task.id })),
  ]
    .filter(({ mode }) => mode === 'gate')
    .map(({ id }) => id);
  const taken = new Set(
    state.tasks.filter(({ id }) => atGate.includes(id)).map((task) => projectOf(task, state.settings)),
  );
  const starts: Start[] = [];
  for (const task of state.tasks.filter(({ pullRequest, agent }) => pullRequest !== null && agents.includes(agent))) {
    const project = projectOf(task, state.settings);
    const forOwner = policy !== null && awaitsReview(task, policy) && reviewerOf(task, policy) === 'owner';
    const busy = taken.has(project) || state.running.some((run) => run.task === task.id);
    const kept = state.faulty.has(task.id) || state.waitingAtGate.has(task.id) || pauseOn(task.agent, pauses);
    if (!forOwner || busy || kept) continue;
    taken.add(project);
    starts.push({ mode: 'gate', agent: task.agent, task, budgetUsd: 0 });
  }
  return starts;
}
