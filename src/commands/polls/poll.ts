import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { readPolls } from '../../rules/messages/polls.ts';
import { assemblePoll, type Poll, type PollRow } from '../../schedule/polls.ts';
import { openView } from '../../store/read/view.ts';
import { ANSWERS, POLLS } from '../../store/records/coordination.ts';
import { readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { DAY, timestamp } from '../../task/time.ts';
import { durationThat } from '../../team/values.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { name, optional, several, text, title } from '../inputs.ts';

const CLOSED_KEPT: number = 100;
const EXAMPLE = 'Example: crewtab poll "Tabs or spaces?" --option tabs --option spaces';

/** The oldest closed polls leave the files, and stay in git's history. */
function openPoll(tx: Transaction, fields: Omit<PollRow, 'id'>): PollRow {
  const rows = readRecords(tx.files, POLLS);
  const id = `POLL-${Math.max(0, ...rows.map((row) => Number(/\d+/.exec(row.id)?.[0] ?? 0))) + 1}`;
  const kept = rows.filter((row, at) => row.closed === '' || at >= rows.length - CLOSED_KEPT);
  const answers = readRecords(tx.files, ANSWERS).filter(({ poll }) => kept.some((row) => row.id === poll));
  writeRecords(tx.files, ANSWERS, answers);
  writeRecords(tx.files, POLLS, [...kept, { id, ...fields }]);
  return { id, ...fields };
}

export const poll = command({
  name: 'poll',
  summary: 'Ask several agents one question, and get one tally. With no question, list the polls',
  callers: ['owner', 'work', 'outside'],
  input: z.strictObject({
    question: optional(title, 'The question, or a poll to show, as in POLL-3'),
    ask: several(name, 'An agent to ask (default: all)'),
    option: several(text.check(z.maxLength(100)), 'An answer to choose (default: any answer)'),
    deadline: optional(
      durationThat((ms) => ms > 0 && ms <= 30 * DAY, 'a time with its unit, such as 4h, and at most 30d'),
      'How long they have (default 1d)',
    ),
  }),
  async run(context, { question, ...how }): Promise<Poll | Poll[]> {
    const number = /^(?:poll[\s_-]*)?0*(\d+)$/i.exec(question ?? '')?.[1];
    if (question === undefined || number !== undefined) {
      if (Object.values(how).some((value) => value !== undefined))
        throw new Refusal('Give the question to ask', [EXAMPLE], 'usage');
      const all = readPolls(await openView(context.root)).reverse();
      const found = number === undefined ? all : all.find(({ id }) => id === `POLL-${number}`);
      if (found === undefined) throw new Refusal(`There is no POLL-${number}`, ['See crewtab poll.'], 'not-found');
      return found;
    }
    return change(context, async (tx) => {
      const { actor } = context;
      const { settings } = tx.team;
      const [asker, now] = [nameOf(actor), context.now()];
      const named = (how.ask ?? settings.agents).flatMap((names) => names.split(/\s*,\s*/));
      const agents = [...new Set(named.map((agent) => requireAgent(agent, settings)))].filter((one) => one !== asker);
      const options = [...new Set(how.option?.map((option) => oneLine(option.replaceAll('|', '/'), 100)))];
      if (agents.length === 0) throw new Refusal('There is nobody else to ask', [], 'usage');
      if (options.length === 1 || options.length > 10)
        throw new Refusal('Give from 2 to 10 options, or none', [EXAMPLE], 'usage');
      // Each poll costs a call for every agent that is asked.
      const open = readPolls(tx).find((other) => other.asker === asker && other.closed === null);
      if (actor.kind === 'agent' && open)
        throw new Refusal(`Your ${open.id} is still open`, ['Wait for its tally.'], 'conflict');
      const row = openPoll(tx, {
        asker,
        question: oneLine(question, 500),
        options: options.join(' | '),
        agents: agents.join(' '),
        opened: timestamp(now),
        deadline: timestamp(now + (how.deadline ?? DAY)),
        closed: '',
      });
      await tx.commit({ actor, what: `${row.id}: asked`, body: question });
      return assemblePoll(row, []);
    });
  },
});
