import * as z from 'zod/mini';
import { note } from '../../rules/memory/notes.ts';
import { chainedTo } from '../../rules/tasks/follow-ups.ts';
import { move } from '../../rules/tasks/move.ts';
import { sendBack } from '../../rules/tasks/send-back.ts';
import { queuePath } from '../../store/files/layout.ts';
import { anyTask, liveTask, type View } from '../../store/read/view.ts';
import { type Actor, crewtabFor, nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { openRevertOf, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, id, text } from '../inputs.ts';

/** The task that the agent's session is on, if it is a follow-up of this one. */
async function requireFollowUp(view: View, actor: Actor, id: string): Promise<Task> {
  const own = liveTask(view, (actor.kind === 'agent' && actor.session?.task) || '');
  if ((await chainedTo(view, own))?.id === id) return own;
  throw new Refusal(`${own.id} does not follow ${id}`, ['Use request for other work.'], 'forbidden');
}

export const reopen = command({
  name: 'reopen',
  summary: 'Send a completed task back to its author. An agent may reopen the one that its own task follows',
  callers: ['owner', 'work'],
  input: z.strictObject({ id, reason: described(text, 'What you found, and what must change') }),
  run: (context, { id, reason }): Promise<Task> =>
    change(context, async (tx) => {
      const { actor } = context;
      const now = context.now();
      const followUp = actor.kind === 'owner' ? null : await requireFollowUp(tx, actor, id);
      const { status, agent, path, rejections } = await anyTask(tx, id);
      if (status !== 'completed')
        throw new Refusal(`Cannot reopen ${id}: it is ${status}`, [`See crewtab show ${id}.`], 'conflict');
      // Its author would build on work that is about to be undone.
      const revert = openRevertOf(id, tx.board.tasks);
      if (revert)
        throw new Refusal(
          `Cannot reopen ${id}: ${revert.id} is reverting it`,
          [`Wait for ${revert.id}, or cancel it.`],
          'conflict',
        );
      if (path !== queuePath(agent)) await tx.move([id], path, queuePath(agent));

      // It counts as a round of review, so that two agents cannot pass it to and fro for ever.
      const counted = await tx.update(id, { rejections: rejections + 1 });
      const by = `${nameOf(actor)}${followUp ? ` in ${followUp.id}` : ''}`;
      const feedback = { headline: `Reopened by ${by}: ${oneLine(reason, 200)}`, detail: reason, now, reopens: true };
      const task = await sendBack(tx, followUp ? crewtabFor(agent) : actor, counted, feedback);
      note(tx, agent, { section: 'Mistakes', text: `${id}, reopened by ${by}: ${oneLine(reason, 600)}`, now });
      if (followUp) {
        const dependsOn = [...new Set([...followUp.dependsOn, id])];
        await move(tx, actor, 'block', followUp, { dependsOn, blockedAt: timestamp(now) });
        await tx.comment(followUp.id, { at: timestamp(now), by: nameOf(actor), text: `Reopened ${id}: ${reason}` });
      }
      await tx.commit({
        actor,
        task: id,
        what: task.status === 'blocked' ? 'reopened and blocked' : 'reopened',
        body: reason,
      });
      return task;
    }),
});
