import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { keepOffOwnersBlock } from '../../rules/messages/blockers.ts';
import { LONGEST_MESSAGE, sendMessage } from '../../rules/messages/send.ts';
import { keepOutOfSession } from '../../rules/sessions/on-task.ts';
import { escalate } from '../../rules/tasks/move.ts';
import { liveTask } from '../../store/read/view.ts';
import { nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { anyId, described, name, optional, several, text, title } from '../inputs.ts';

export interface Requested {
  manager: string;
  /** The task that now waits for the work. */
  waiting: string | null;
}

export const request = command({
  name: 'request',
  summary: "Ask the manager for another agent's work",
  callers: ['work', 'outside'],
  input: z.strictObject({
    agent: described(name, 'Who should do it'),
    title: described(title, 'What is to be done, in a line'),
    description: optional(text, 'What that agent needs to know'),
    criterion: several(text, 'An acceptance criterion'),
    for: optional(anyId, 'Your task, if it cannot go on without this. It is blocked until the work completes'),
  }),
  run: (context, input): Promise<Requested> =>
    change(context, async (tx) => {
      const { actor } = context;
      const { settings } = tx.team;
      const [from, agent, now] = [nameOf(actor), requireAgent(input.agent, settings), context.now()];
      if (from === agent || from === settings.manager)
        throw new Refusal(`You can add to ${agent}'s queue yourself`, ['Use add.'], 'usage');
      const reason = `${from} requests work from ${agent}: ${oneLine(input.title, 500)}`;
      const detail = [input.description ?? [], ...(input.criterion ?? []).map((one) => `Criterion: ${one}`)].flat();
      const body = [reason, ...detail].join('\n');
      if (body.length > LONGEST_MESSAGE / 2)
        throw new Refusal(`A request holds at most ${LONGEST_MESSAGE / 2} characters`, ['Shorten it.'], 'usage');
      const origin = (actor.kind === 'agent' && actor.session?.task) || undefined;
      if (input.for === undefined) sendMessage(tx, settings.manager, { from, task: origin, text: body, now });
      else {
        const task = liveTask(tx, input.for);
        keepOutOfSession(tx, actor, task);
        keepOffOwnersBlock(tx, actor, task);
        const help = `add that task, then crewtab block ${task.id} --on ID and crewtab unblock ${task.id}`;
        await escalate(tx, actor, await tx.update(task.id, { claimedBy: null }), {
          reason,
          help,
          now,
          refer: { holder: 'manager', text: `${body}\nAdd it with "for": "${task.id}", or unblock to decline.` },
        });
      }
      await tx.commit({ actor, task: input.for ?? null, what: `requests work from ${agent}`, body });
      return { manager: settings.manager, waiting: input.for ?? null };
    }),
});
