import * as z from 'zod/mini';
import { markRead, unreadMessages } from '../../rules/messages/send.ts';
import { nameOf } from '../../task/actor.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described } from '../inputs.ts';

const message = z.object({ from: z.string(), at: z.nullable(z.string()), text: z.string() });

/** A session's messages are marked by its supervisor. An agent outside has none, and says for itself what it has read. */
export const readMessages = command({
  name: 'read',
  summary: 'Take messages that you have read out of your own inbox',
  callers: ['outside'],
  input: z.strictObject({ messages: described(z.array(message), 'The messages, as inbox gave them') }),
  run: (context, { messages }): Promise<{ unread: number }> =>
    change(context, async (tx) => {
      const agent = nameOf(context.actor);
      markRead(tx, agent, messages);
      await tx.commit({ actor: context.actor, what: 'messages read' });
      return { unread: unreadMessages(tx, agent).length };
    }),
});
