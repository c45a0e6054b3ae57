import * as z from 'zod/mini';
import { sessionsOn, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { stopWaiting } from '../../rules/state/waiting.ts';
import { move, UNBLOCKED, UNCHECKED } from '../../rules/tasks/move.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { workIdOf } from '../../task/work-id.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';
import { signature } from '../signature.ts';
import { requireBranchesHere } from './branches-here.ts';

export interface Taken extends Task {
  /** The folder to work in. */
  dir: string;
}

export const take = command({
  name: 'take',
  summary: 'Work on a task yourself: end its session, claim it, and print a fresh checkout of its branch',
  callers: ['owner'],
  input: z.strictObject({ id }),
  async run(context, { id }): Promise<Taken> {
    const { root, actor } = context;
    const claimedBy = await signature(context);
    const wasMine = await change(context, async (tx) => {
      const task = liveTask(tx, id);
      if (isGoal(task))
        throw new Refusal(`${id} is a goal, and has no work of its own`, [
          `To plan it yourself: crewtab propose ${id} --file F`,
        ]);
      await requireBranchesHere(tx);
      await move(tx, actor, 'take', task, {
        ...UNCHECKED,
        ...UNBLOCKED,
        ...(task.status === 'in-review' && { notBefore: null }),
        claimedBy,
        startedAt: task.startedAt ?? timestamp(context.now()),
        project: task.project ?? projectOf(task, tx.team.settings) ?? 'none',
        workId: task.workId ?? workIdOf(id),
      });
      await tx.commit({ actor, task: id, what: 'taken' });
      stopWaiting(root, id);
      stopSessionsOn(root, id, `The owner took ${id}`);
      return task.claimedBy === claimedBy;
    });
    const sessions = sessionsOn(root, id);
    if (sessions.length > 0) await context.carryOut({ kind: 'close', sessions });
    const view = await openView(root);
    const task = liveTask(view, id);
    return { ...task, dir: await (await import('./taken.ts')).openTaken(context, view.team, task, wasMine) };
  },
});
