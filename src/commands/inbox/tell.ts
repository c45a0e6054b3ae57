import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { answerQuestions } from '../../rules/messages/questions.ts';
import { LONGEST_MESSAGE, OWNER_INBOX, SENT_TRAILER, sendMessage } from '../../rules/messages/send.ts';
import { nameOf } from '../../task/actor.ts';
import { replyNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { callerOf, command } from '../command.ts';
import { described, name, text } from '../inputs.ts';

export const tell = command({
  name: 'tell',
  summary: 'Send one agent a message, which it reads at its next heartbeat or session',
  callers: ['owner', 'work', 'review', 'triage', 'outside'],
  input: z.strictObject({
    agent: described(name, 'Who must act on it'),
    text: described(text.check(z.maxLength(LONGEST_MESSAGE)), 'The message'),
  }),
  run: (context, input): Promise<{ agent: string }> =>
    change(context, async (tx) => {
      const { actor } = context;
      // A heartbeat writes only in reply, and only a reply reaches the owner: the rest goes through the manager.
      const replies = callerOf(actor) === 'triage';
      const toOwner = replies && input.agent === OWNER_INBOX;
      const agent = toOwner ? OWNER_INBOX : requireAgent(input.agent, tx.team.settings);
      const from = nameOf(actor);
      if (actor.kind === 'agent' && actor.name === agent)
        throw new Refusal('An agent does not write to itself', ['Use checkpoint or learn.'], 'forbidden');
      const now = context.now();
      const said = actor.kind === 'owner' ? answerQuestions(tx, agent, input.text) : input.text;
      sendMessage(tx, agent, { from, kind: replies ? 'reply' : undefined, text: said, now });
      if (actor.kind === 'owner') tx.addTrailer(SENT_TRAILER, `${agent} ${timestamp(now)}`);
      if (toOwner) tx.notify(replyNotice(from, input.text));
      await tx.commit({ actor, what: `message for ${agent}`, body: input.text });
      return { agent };
    }),
});
