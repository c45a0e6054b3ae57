import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { command } from '../../commands/command.ts';
import { id, text } from '../../commands/inputs.ts';
import { liveTask } from '../../store/read/view.ts';
import { nameOf } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE, timestamp } from '../../task/time.ts';

export const defer = command({
  name: 'defer',
  summary: 'Hold back a queued task of your own, for a day at most',
  callers: ['triage'],
  input: z.strictObject({ id, minutes: z.number().check(z.gte(1), z.lte(1440)), reason: z.optional(text) }),
  run: (context, { id, minutes, reason }): Promise<void> =>
    change(context, async (tx) => {
      const { actor } = context;
      const task = liveTask(tx, id);
      if (task.agent !== nameOf(actor) || task.status !== 'queued' || tx.board.faulty.has(id))
        throw new Refusal(`${id} is not queued for you`, [], 'forbidden');
      const notBefore = timestamp(context.now() + minutes * MINUTE);
      await tx.update(id, { notBefore });
      await tx.commit({ actor, task: id, what: `deferred until ${notBefore}`, body: reason ?? null });
    }),
});
