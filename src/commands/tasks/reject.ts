import * as z from 'zod/mini';
import { rejectPlan } from '../../rules/goals/approve-plan.ts';
import { stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { rejectWork } from '../../rules/tasks/send-back.ts';
import { liveTask } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, id, text } from '../inputs.ts';
import { requireAsSeen, seenCommit } from './as-seen.ts';

export const reject = command({
  name: 'reject',
  summary: "Send submitted work back to its author, or a goal's plan to its planner",
  callers: ['owner', 'review'],
  input: z.strictObject({ id, reason: described(text, 'What must change, and why'), commit: seenCommit }),
  run: (context, { id, reason, commit }): Promise<Task> =>
    change(context, async (tx) => {
      const { actor } = context;
      const submitted = liveTask(tx, id);
      requireAsSeen(submitted, { commit });
      if (isGoal(submitted)) {
        const goal = await rejectPlan(tx, submitted, actor, reason, context.now());
        stopSessionsOn(context.root, id, `The owner rejected the plan of ${id}`);
        return goal;
      }
      const task = await rejectWork(tx, actor, submitted, reason, context.now());
      await tx.commit({
        actor,
        task: id,
        what: task.status === 'blocked' ? 'rejected and blocked' : 'rejected',
        body: reason,
      });
      if (actor.kind === 'owner') stopSessionsOn(context.root, id, `The owner rejected ${id}`);
      return task;
    }),
});
