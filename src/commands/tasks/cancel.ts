import * as z from 'zod/mini';
import { keepOffOwnersBlock } from '../../rules/messages/blockers.ts';
import { keepOutOfSession, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { move, UNBLOCKED } from '../../rules/tasks/move.ts';
import { liveTask } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id, optional, text } from '../inputs.ts';

export const cancel = command({
  name: 'cancel',
  summary: "Cancel a task and end its session. Its work stays on the task's branch",
  callers: ['owner', 'work', 'triage'],
  input: z.strictObject({ id, reason: optional(text, 'Why') }),
  run: (context, { id, reason }): Promise<Task> =>
    change(context, async (tx) => {
      const { actor } = context;
      const task = liveTask(tx, id);
      keepOutOfSession(tx, actor, task);
      keepOffOwnersBlock(tx, actor, task);
      const closed = { ...UNBLOCKED, completedAt: timestamp(context.now()), claimedBy: null, waiting: null };
      const cancelled = await move(tx, actor, 'cancel', task, closed);
      await tx.commit({ actor, task: id, what: 'cancelled', body: reason ?? null });
      stopSessionsOn(context.root, id, `${id} was cancelled`);
      return cancelled;
    }),
});
