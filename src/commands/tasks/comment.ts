import * as z from 'zod/mini';
import { standings } from '../../rules/tasks/move.ts';
import { liveTask } from '../../store/read/view.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { requireStanding } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, id, text } from '../inputs.ts';
import { signature } from '../signature.ts';

export const comment = command({
  name: 'comment',
  summary: 'Add a comment to a task',
  callers: ['owner', 'work', 'plan', 'review', 'triage', 'outside'],
  input: z.strictObject({ id, text: described(text, 'The comment') }),
  run: async (context, input): Promise<Task> => {
    const { actor } = context;
    const by = await signature(context);
    const result = await change(context, async (tx) => {
      const task = liveTask(tx, input.id);
      if (by !== task.agent)
        requireStanding(task, 'comment on', standings(tx, actor, task), ['owner', 'manager', 'assignee', 'reviewer']);
      const commented = await tx.comment(task.id, { at: timestamp(context.now()), by, text: input.text });
      await tx.commit({ actor, task: task.id, what: 'comment', body: input.text });
      return commented;
    });
    const { id, status } = result;
    const instead = status === 'completed' ? `crewtab reopen ${id} --reason TEXT` : 'add a new task';
    if (actor.kind === 'owner' && isFinished(result))
      context.warn(`${id} is ${status}, so no agent will read this. To have something done: ${instead}`);
    return result;
  },
});
