import { answer } from '../../commands/inbox/answer.ts';
import { inbox } from '../../commands/inbox/inbox.ts';
import { request } from '../../commands/inbox/request.ts';
import { tell } from '../../commands/inbox/tell.ts';
import { poll } from '../../commands/polls/poll.ts';
import { describeSender } from '../../format/inbox.ts';
import { describePoll } from '../../schedule/polls.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';

export const TEAM: CliCommand[] = [
  cliCommand(tell, {
    positional: ['agent', 'text'],
    examples: ['tell morgan "Launch the new pricing page by Friday"'],
    text: ({ agent, openQuestions = [] }) =>
      [`In ${agent}'s inbox`, ...openQuestions.map((id) => `${id} is still open: crewtab answer ${id} TEXT`)].join(
        '\n',
      ),
  }),
  cliCommand(answer, {
    positional: ['question', 'text'],
    examples: ['answer Q-3 "Yes, in EUR"'],
    text: ({ question, agent }) => `The answer to ${question} is in ${agent}'s inbox`,
  }),
  cliCommand(inbox, {
    positional: ['agent'],
    examples: ['inbox morgan', 'inbox owner'],
    text: (messages) =>
      messages
        .map(
          ({ id, at, text, ...rest }) =>
            `${id ? `${id} from` : 'From'} ${describeSender(rest)}${at ? `, ${at}` : ''}${rest.triaged ? ', kept for the next session' : ''}\n${text.replace(/^/gm, '  ')}`,
        )
        .join('\n\n') || 'No unread messages',
  }),
  cliCommand(request, {
    positional: ['agent', 'title'],
    examples: ['request quinn "Add a staging database" --criterion "Migrations run on it" --for TASK-35'],
    text: ({ manager, waiting }) => `In ${manager}'s inbox${waiting ? `. ${waiting} waits for it` : ''}`,
  }),
  cliCommand(poll, {
    positional: ['question'],
    examples: ['poll "Move to pnpm?" --option yes --option no --deadline 4h', 'poll', 'poll POLL-3'],
    text: (found) => [found].flat().map(describePoll).join('\n\n') || 'No polls',
  }),
];
