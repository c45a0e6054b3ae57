import * as z from 'zod/mini';
import { sessionsOn, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { move } from '../../rules/tasks/move.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export const stop = command({
  name: 'stop',
  summary: "End a task's session. Its work and any submission are kept, and the task is blocked until you unblock it",
  callers: ['owner'],
  input: z.strictObject({ id }),
  async run(context, { id }): Promise<Task> {
    const { root, actor } = context;
    const sessions = sessionsOn(root, id);
    if (sessions.length === 0) throw new Refusal(`No session is running on ${id}`, ['See crewtab status.'], 'conflict');
    try {
      await change(context, async (tx) => {
        const blocked = { blockedReason: 'Stopped by the owner', blockedAt: timestamp(context.now()) };
        await move(tx, actor, 'block', liveTask(tx, id), blocked);
        await tx.commit({ actor, task: id, what: 'stopped' });
      });
    } finally {
      // Also when the queue cannot be written: stopping must always work.
      stopSessionsOn(root, id, `The owner stopped ${id}`);
    }
    await context.carryOut({ kind: 'close', sessions });
    return liveTask(await openView(root), id);
  },
});
