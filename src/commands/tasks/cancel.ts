import * as z from 'zod/mini';
import { keepOffOwnersBlock } from '../../rules/messages/blockers.ts';
import { keepOutOfSession, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { strandedIn } from '../../rules/state/upkeep.ts';
import { blockStranded, cancelAll } from '../../rules/tasks/cancel.ts';
import { planUpkeep } from '../../schedule/upkeep.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { liveTask } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { command } from '../command.ts';
import { id, optional, text } from '../inputs.ts';
import { changeEndingClaim } from './end-claim.ts';

export const cancel = command({
  name: 'cancel',
  summary: "Cancel a task, or a goal with its open parts, and end its session. Its work stays on the task's branch",
  callers: ['owner', 'work', 'triage'],
  input: z.strictObject({ id, reason: optional(text, 'Why') }),
  run: (context, { id, reason }): Promise<Task> =>
    changeEndingClaim(context, id, async (tx) => {
      const { actor } = context;
      const task = liveTask(tx, id);
      const now = context.now();
      // A part in a queue that cannot be written is cancelled by the first heartbeat that can.
      const isOpenPart = (other: Task): boolean =>
        other !== task && other.partOf === id && !isFinished(other) && !tx.board.unreadable.has(other.agent);
      const parts = isGoal(task) ? tx.board.tasks.filter(isOpenPart) : [];
      const all = [task, ...parts];
      for (const one of all) {
        keepOutOfSession(tx, actor, one);
        keepOffOwnersBlock(tx, actor, one);
      }
      await cancelAll(tx, actor, all, now);
      const blocked: Task[] = [];
      for (const [cancelled, waiting] of strandedIn(planUpkeep(teamState(tx, now)))) {
        if (!all.some((one) => one.id === cancelled)) continue;
        await blockStranded(tx, waiting, cancelled, now);
        blocked.push(...waiting);
      }
      const naming = (verb: string, tasks: Task[]): string =>
        tasks.length > 0 ? `, ${verb} ${listIds(tasks.map((one) => one.id))}` : '';
      const after = naming('with', parts) + naming('blocks', blocked);
      await tx.commit({ actor, task: id, what: 'cancelled', after, body: reason ?? null });
      for (const one of all) stopSessionsOn(context.root, one.id, `${id} was cancelled`);
      return liveTask(tx, id);
    }),
});
