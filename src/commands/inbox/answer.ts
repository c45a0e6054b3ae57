import * as z from 'zod/mini';
import { commentOnSubmitted, tasksNamedIn } from '../../rules/messages/after-submission.ts';
import { answerQuestion, MOST_QUOTED, requireOpenQuestion } from '../../rules/messages/questions.ts';
import { LONGEST_MESSAGE, SENT_TRAILER } from '../../rules/messages/send.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, text } from '../inputs.ts';
import { signature } from '../signature.ts';

export const answer = command({
  name: 'answer',
  summary: "Answer one of an agent's questions",
  callers: ['owner'],
  input: z.strictObject({
    question: described(text, 'The question, as in Q-3'),
    text: described(text.check(z.maxLength(LONGEST_MESSAGE - 2 * MOST_QUOTED)), 'The answer'),
  }),
  run: (context, input): Promise<{ question: string; agent: string }> =>
    change(context, async (tx) => {
      const now = context.now();
      const question = requireOpenQuestion(tx, input.question);
      const { id, from, task = '' } = question;
      const text = answerQuestion(tx, question, input.text, now);
      const said = { by: await signature(context), text, now };
      await commentOnSubmitted(tx, from, [task, ...tasksNamedIn(input.text)], said);
      tx.addTrailer(SENT_TRAILER, `${from} ${timestamp(now)}`);
      await tx.commit({ actor: context.actor, what: `${id}: answered for ${from}`, body: input.text });
      return { question: id, agent: from };
    }),
});
