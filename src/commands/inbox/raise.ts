import * as z from 'zod/mini';
import { isOwnersBlock, passToOwner, whoHas } from '../../rules/messages/blockers.ts';
import { askOwner } from '../../rules/messages/questions.ts';
import { LONGEST_MESSAGE, sendMessage } from '../../rules/messages/send.ts';
import { liveTask } from '../../store/read/view.ts';
import { nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { anyId, text } from '../inputs.ts';

export const raise = command({
  name: 'escalate',
  summary: "Pass a matter up: an agent's to the manager, and the manager's to the owner",
  callers: ['triage'],
  input: z.strictObject({ task: z.optional(anyId), reason: text.check(z.maxLength(LONGEST_MESSAGE / 2)) }),
  run: (context, { task: id, reason }): Promise<void> =>
    change(context, async (tx) => {
      const { actor } = context;
      const { manager } = tx.team.settings;
      const [from, now] = [nameOf(actor), context.now()];
      const task = id === undefined ? null : liveTask(tx, id);
      const text = task === null ? reason : `${task.id}: ${reason}`;
      const holder = task && (isOwnersBlock(tx, task) ? 'owner' : whoHas(tx, task));
      if (from !== manager) sendMessage(tx, manager, { from, task: task?.id, text, now });
      else if (task === null || holder === null) await askOwner(tx, { from, text, now, task: task?.id });
      else {
        // The owner hears of a block once, so what the manager adds later goes on the task.
        if (holder === 'manager') passToOwner(tx, task, oneLine(reason, 600), now);
        await tx.comment(task.id, { at: timestamp(now), by: from, text: reason });
      }
      const what = `escalated to ${from === manager ? 'the owner' : manager}`;
      await tx.commit({ actor, task: id ?? null, what, body: reason });
    }),
});
