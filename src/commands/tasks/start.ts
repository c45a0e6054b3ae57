import * as z from 'zod/mini';
import { sessionsOn } from '../../rules/sessions/on-task.ts';
import { move, UNCHECKED } from '../../rules/tasks/move.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { setAsideEarlierBranch } from '../../store/read/task-work.ts';
import { liveTask } from '../../store/read/view.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';
import { signature } from '../signature.ts';

export const start = command({
  name: 'start',
  summary: 'Claim a task for yourself, so that crewtab starts no session for it',
  callers: ['owner', 'outside'],
  input: z.strictObject({ id }),
  run: async (context, input): Promise<Task> => {
    const claimedBy = await signature(context);
    return change(context, async (tx) => {
      const task = liveTask(tx, input.id);
      const refuse = (cause: string, help: string): Refusal => new Refusal(`${task.id} ${cause}`, [help], 'conflict');
      const unmet = unmetDependencies(task, tx.board.statusOf);
      const begun = tx.board.tasks.filter(
        (other) => other.agent === task.agent && other.status === 'in-progress' && !isGoal(other),
      );
      if (sessionsOn(context.root, task.id).length > 0)
        throw refuse('is held by a session', `End it first: crewtab stop ${task.id}`);
      if (task.claimedBy !== null && task.status === 'in-progress') {
        throw refuse(`is claimed by ${task.claimedBy}`, `To free it: crewtab edit ${task.id} --clear claim`);
      }
      if (unmet.length > 0)
        throw refuse(`waits on ${unmet.join(', ')}`, `To go ahead anyway: crewtab edit ${task.id} --clear depends-on`);
      if (task.status === 'queued' && begun.length >= tx.team.settings.limits.wip) {
        throw refuse(
          `would put ${task.agent} over limits.wip`,
          `Finish or block ${begun.map((other) => other.id).join(' or ')} first.`,
        );
      }
      const project = await localProjectFor(tx.team, task);
      // A project that is out of reach is the gate's to report.
      if (project) await setAsideEarlierBranch(context.root, project, task).catch(() => {});
      const startedAt = task.startedAt ?? timestamp(context.now());
      const started = await move(tx, context.actor, 'start', task, {
        ...UNCHECKED,
        claimedBy,
        project: task.project ?? project?.name ?? 'none',
        startedAt,
        completedAt: null,
      });
      await tx.commit({ actor: context.actor, task: task.id, what: 'in-progress' });
      return started;
    });
  },
});
