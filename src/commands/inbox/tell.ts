import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { commentOnSubmitted, tasksNamedIn } from '../../rules/messages/after-submission.ts';
import { askOwner } from '../../rules/messages/questions.ts';
import { LONGEST_MESSAGE, OWNER_INBOX, SENT_TRAILER, sendMessage } from '../../rules/messages/send.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { openQuestions } from '../../store/records/owner-needs.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, nameOf } from '../../task/actor.ts';
import { replyNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { type Context, callerOf, command } from '../command.ts';
import { described, name, text } from '../inputs.ts';
import { signature } from '../signature.ts';

const MOST_OPEN_NOTES: number = 5;

/** A note waits under "Needs you" until it is answered, or its task is finished. */
async function noteForOwner(tx: Transaction, actor: Actor, text: string, now: number): Promise<void> {
  const from = nameOf(actor);
  if (openQuestions(tx).filter((open) => open.from === from && open.kind === 'note').length >= MOST_OPEN_NOTES)
    throw new Refusal(`${MOST_OPEN_NOTES} of your messages wait for the owner already`, ['Comment on your task.']);
  const task = (actor.kind === 'agent' && actor.session?.task) || undefined;
  await askOwner(tx, { from, kind: 'note', task, text, now });
}

/** Null if the message has missed no submission. */
async function carryToSubmitted(
  tx: Transaction,
  context: Context,
  agent: string,
  text: string,
): Promise<string | null> {
  const said = { by: await signature(context), text, now: context.now() };
  const missed = await commentOnSubmitted(tx, agent, tasksNamedIn(text), said);
  if (missed.length === 0) return null;
  return `${agent} has submitted ${listIds(missed)}, which may merge without this. If it is about that work, send it again with the task's ID in it`;
}

export const tell = command({
  name: 'tell',
  summary: 'Send a message to one agent, or to the owner',
  callers: ['owner', 'work', 'review', 'triage', 'outside'],
  input: z.strictObject({
    agent: described(name, 'Who must act on it: an agent, or owner'),
    text: described(
      text.check(
        z.maxLength(LONGEST_MESSAGE, `at most ${LONGEST_MESSAGE} characters. For a document: crewtab plan --file`),
      ),
      'The message',
    ),
  }),
  async run(context, { text, ...input }): Promise<{ agent: string; openQuestions?: string[] }> {
    const { warning, ...sent } = await change(context, async (tx) => {
      const { actor } = context;
      const [from, now] = [nameOf(actor), context.now()];
      // A heartbeat writes only in reply.
      const replies = callerOf(actor) === 'triage';
      const toOwner = actor.kind === 'agent' && input.agent === OWNER_INBOX;
      const agent = toOwner ? OWNER_INBOX : requireAgent(input.agent, tx.team.settings);
      if (actor.kind === 'agent' && actor.name === agent)
        throw new Refusal('An agent does not write to itself', ['Use checkpoint or learn.'], 'forbidden');
      if (toOwner && !replies) await noteForOwner(tx, actor, text, now);
      else sendMessage(tx, agent, { from, kind: replies ? 'reply' : undefined, text, now });
      if (actor.kind === 'owner') tx.addTrailer(SENT_TRAILER, `${agent} ${timestamp(now)}`);
      if (toOwner && replies) tx.notify(replyNotice(from, text));
      const warning = actor.kind === 'owner' ? await carryToSubmitted(tx, context, agent, text) : null;
      await tx.commit({ actor, what: `message for ${agent}`, body: text });
      const open = actor.kind === 'owner' ? openQuestions(tx).filter((question) => question.from === agent) : [];
      return { agent, warning, ...(open.length > 0 && { openQuestions: open.map(({ id }) => id) }) };
    });
    if (warning !== null) context.warn(warning);
    return sent;
  },
});
