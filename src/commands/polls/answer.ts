import * as z from 'zod/mini';
import { readPolls, record } from '../../rules/messages/polls.ts';
import { awaits } from '../../schedule/polls.ts';
import { nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { longText, text } from '../inputs.ts';

export const answerPoll = command({
  name: 'answer',
  summary: 'Answer a poll',
  callers: ['triage'],
  input: z.strictObject({ poll: text, answer: text, reason: z.optional(longText) }),
  run: (context, input): Promise<void> =>
    change(context, async (tx) => {
      const { actor } = context;
      const agent = nameOf(actor);
      const poll = readPolls(tx).find(({ id }) => id === input.poll.toUpperCase());
      if (!poll || !awaits(poll, agent)) throw new Refusal(`${input.poll} does not wait for your answer`);
      const said = oneLine(input.answer, 100);
      const answer =
        poll.options.length > 0 ? poll.options.find((one) => one.toLowerCase() === said.toLowerCase()) : said;
      if (!answer) throw new Refusal(`The answer to ${poll.id} must be one of: ${poll.options.join(', ')}`);
      record(tx, { poll: poll.id, agent, answer, reason: oneLine(input.reason ?? '', 200) });
      await tx.commit({ actor, what: `${poll.id}: answered`, body: answer });
    }),
});
