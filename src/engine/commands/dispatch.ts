import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { command } from '../../commands/command.ts';
import { anyId, described, name, optional } from '../../commands/inputs.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { keepUp } from '../../rules/state/upkeep.ts';
import { admit, planStarts, type Start } from '../../schedule/plan.ts';
import { readyTasks, whyNotReady } from '../../schedule/ready-tasks.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import type { Session } from '../../store/local/sessions.ts';
import { liveTask } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { recoverDeadSessions } from '../close/recover.ts';
import { startSession } from '../start/start-sessions.ts';

/** Asking for a task by name passes over its wait, but over no cap. */
function startOf(agent: string, named: Task | null, state: TeamState): Start {
  const task = named && { ...named, notBefore: null };
  const tasks = state.tasks.map((other) => (other.id === task?.id ? task : other));
  const narrowed = { ...state, tasks, waitingAtGate: new Set<string>() };
  const planned = planStarts(narrowed, [agent]).find((start) => task === null || start.task.id === task.id);
  if (planned) return planned;
  const admission = admit(agent, state);
  if ('refused' in admission)
    throw new Refusal(`Cannot start a session: ${admission.refused}`, ['See crewtab status.'], 'conflict');
  if (task === null) throw new Refusal(`${agent} has no task that is ready`, [`See crewtab list --agent ${agent}.`]);
  if (task.agent !== agent)
    throw new Refusal(`${task.id} is ${task.agent}'s`, [`Move it first: crewtab assign ${task.id} ${agent}`]);
  if (
    readyTasks(narrowed)
      .get(agent)
      ?.some((ready) => ready.task.id === task.id)
  )
    return { mode: 'work', agent, task, ...admission };
  throw new Refusal(
    `Cannot start ${task.id}: ${whyNotReady(task, narrowed) ?? `${agent} is at limits.wip`}`,
    [`See crewtab show ${task.id}.`],
    'conflict',
  );
}

export const dispatch = command({
  name: 'dispatch',
  summary: "Start an agent's next session now, with no triage",
  callers: ['owner'],
  input: z.strictObject({ agent: described(name, 'The agent'), id: optional(anyId, 'The task; by default its next') }),
  async run(context, { agent, id }): Promise<Session> {
    await recoverDeadSessions(context);
    return change(context, async (tx) => {
      requireAgent(agent, tx.team.settings);
      await keepUp(context, tx);
      return startSession(
        context,
        tx,
        startOf(agent, id === undefined ? null : liveTask(tx, id), teamState(tx, context.now())),
      );
    });
  },
});
