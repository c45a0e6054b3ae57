import * as z from 'zod/mini';
import { sessionsOn } from '../../rules/sessions/on-task.ts';
import { move, standings, UNBLOCKED, UNCHECKED } from '../../rules/tasks/move.ts';
import { liveTask, openView, type View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { statusAfter } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { type Context, command } from '../command.ts';
import { id, optional, text } from '../inputs.ts';
import { signature } from '../signature.ts';

function releasable({ root, actor }: Context, view: View, id: string): Task {
  const task = liveTask(view, id);
  statusAfter('release', task, standings(view, actor, task));
  if (sessionsOn(root, id).length > 0)
    throw new Refusal(`${id} is held by a session`, [`End it first: crewtab stop ${id}`], 'conflict');
  return task;
}

export const release = command({
  name: 'release',
  summary: 'Save your changes to a task that you took, and queue it for its agent',
  callers: ['owner'],
  input: z.strictObject({ id, note: optional(text, 'What you did, and what is left. The next session reads it') }),
  async run(context, { id, note }): Promise<Task> {
    const { actor } = context;
    const before = releasable(context, await openView(context.root), id);
    const taken = await (await import('./taken.ts')).saveTaken(context, id);
    if (taken === null && before.claimedBy === null && before.status !== 'blocked')
      throw new Refusal(`${id} is not taken`, [`To work on it yourself: crewtab take ${id}`], 'conflict');
    const changed = taken?.changed.length ? `I changed by hand: ${oneLine(taken.changed.join(', '), 1000)}` : null;
    const said = [note, changed].filter(Boolean).join('\n');
    const by = await signature(context);
    const released = await change(context, async (tx) => {
      const task = releasable(context, tx, id);
      // The caps begin again, as after `unblock`, or a task that had used them up would block at once.
      const renewed = { attempts: 0, rejections: 0, strikes: 0, ...(task.strikes > 0 && { notBefore: null }) };
      await move(tx, actor, 'release', task, { ...UNCHECKED, ...UNBLOCKED, ...renewed, claimedBy: null });
      if (said) await tx.comment(id, { at: timestamp(context.now()), by, text: said });
      tx.include(taken?.output ?? []);
      await tx.commit({ actor, task: id, what: 'released', body: said || null });
      return liveTask(tx, id);
    });
    await taken?.putAway();
    return released;
  },
});
