import { Refusal } from '../task/problem.ts';
import type { Task } from '../task/task.ts';
import { admit } from './admit.ts';
import { modeFor, planStarts, type Start } from './plan.ts';
import { readyTasks, whyNotReady } from './ready-tasks.ts';
import type { TeamState } from './team-state.ts';

/** Asking for a task by name passes over its wait, but over no cap. */
export function planDispatch(agent: string, named: Task | null, state: TeamState): Start {
  const task = named && { ...named, notBefore: null };
  const tasks = state.tasks.map((other) => (other.id === task?.id ? task : other));
  const narrowed = { ...state, tasks, waitingAtGate: new Set<string>() };
  const planned = planStarts(narrowed, [agent]).find(
    (start) => start.mode !== 'publish' && (task === null || start.task.id === task.id),
  );
  if (planned) return planned;
  const admission = admit(agent, state, task);
  if ('refused' in admission)
    throw new Refusal(`Cannot start a session: ${admission.refused}`, ['See crewtab status.'], 'conflict');
  if (task === null) throw new Refusal(`${agent} has no task that is ready`, [`See crewtab list --agent ${agent}.`]);
  const line = readyTasks(narrowed).get(agent) ?? [];
  if (line.some((ready) => ready.task.id === task.id)) return { mode: modeFor(task), agent, task, ...admission };
  if (task.agent !== agent)
    throw new Refusal(`${task.id} is ${task.agent}'s`, [`Move it first: crewtab assign ${task.id} ${agent}`]);
  throw new Refusal(
    `Cannot start ${task.id}: ${whyNotReady(task, narrowed) ?? `${agent} is at limits.wip`}`,
    [`See crewtab show ${task.id}.`],
    'conflict',
  );
}
