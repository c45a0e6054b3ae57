import * as z from 'zod/mini';
import { keepOutOfSession, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { requireAssignee } from '../../rules/tasks/assignee.ts';
import { move, standings, UNCHECKED } from '../../rules/tasks/move.ts';
import { queuePath } from '../../store/files/layout.ts';
import { liveTask } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { requireStanding } from '../../task/transitions.ts';
import { command } from '../command.ts';
import { described, id, name } from '../inputs.ts';
import { changeEndingClaim } from './end-claim.ts';

export const assign = command({
  name: 'assign',
  summary: "Move a task to another agent's queue",
  callers: ['owner', 'work', 'triage'],
  input: z.strictObject({ id, agent: described(name, 'The new assignee, or a role') }),
  run: (context, input): Promise<Task> =>
    changeEndingClaim(context, input.id, async (tx) => {
      const { actor } = context;
      const task = liveTask(tx, input.id);
      const { agent, role } = requireAssignee(tx, input.agent, task.reviewer);
      requireStanding(task, 'assign', standings(tx, actor, task), ['owner', 'manager']);
      if (isFinished(task)) throw new Refusal(`${task.id} is ${task.status}`, ['Add a new task instead.'], 'conflict');
      if (task.agent === agent) {
        if (task.role === role) return task;
        await tx.update(task.id, { role });
        await tx.commit({ actor, task: task.id, what: `assigned to ${role ?? agent}` });
        return liveTask(tx, task.id);
      }
      keepOutOfSession(tx, actor, task);
      // Otherwise a manager could hand its own work to another name, and then review it.
      if (actor.kind === 'agent' && actor.name === task.agent && task.startedAt !== null) {
        throw new Refusal(`You have begun ${task.id}, so only the owner can reassign it`, [], 'forbidden');
      }
      const choosesReviewer = task.reviewer !== null && task.reviewer !== 'owner';
      if (actor.kind === 'agent' && actor.name === agent && choosesReviewer) {
        throw new Refusal(`${task.id} names its reviewer, so only the owner can give it to you`, [], 'forbidden');
      }
      const fresh = {
        ...UNCHECKED,
        role,
        claimedBy: null,
        proposedAt: null,
        // Or passing a task round would renew its cap.
        strikes: actor.kind === 'owner' ? 0 : task.strikes,
        reviewer: task.reviewer === agent ? null : task.reviewer,
      };
      if (task.status === 'in-progress' || task.status === 'in-review') await move(tx, actor, 'requeue', task, fresh);
      else await tx.update(task.id, fresh);
      await tx.move([task.id], task.path, queuePath(agent));
      await tx.commit({ actor, task: task.id, what: `assigned to ${role ?? agent}`, body: `It was ${task.agent}'s.` });
      stopSessionsOn(context.root, task.id, `${task.id} was assigned to ${agent}`);
      return liveTask(tx, task.id);
    }),
});
