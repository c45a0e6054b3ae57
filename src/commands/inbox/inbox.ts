import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { type Message, OWNER_INBOX, unreadMessages } from '../../rules/messages/send.ts';
import { openView } from '../../store/read/view.ts';
import { command } from '../command.ts';
import { described, name } from '../inputs.ts';

export const inbox = command({
  name: 'inbox',
  summary: "Show an agent's unread messages. Looking does not mark them read",
  callers: 'anyone',
  input: z.strictObject({ agent: described(name, 'Whose inbox: an agent, or owner') }),
  async run({ root }, { agent }): Promise<Message[]> {
    const view = await openView(root);
    return unreadMessages(view, agent === OWNER_INBOX ? agent : requireAgent(agent, view.team.settings));
  },
});
