// What an agent has not seen yet, and how its calls on that have fared.

import type { Hold } from '../../schedule/hold.ts';
import { awaits, type Poll } from '../../schedule/polls.ts';
import { hashOf } from '../../store/files/cache.ts';
import type { View } from '../../store/read/view.ts';
import { TRIAGES, type TriageRecord } from '../../store/records/coordination.ts';
import { readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { messagesForTriage } from '../messages/for-prompts.ts';
import { readPolls } from '../messages/polls.ts';
import { isInboxUsable, LONGEST_MESSAGE, type Message, unreadMessages } from '../messages/send.ts';

const MOST_POLLS: number = 3;
/** Calls that may fail on the same messages before they wait for the owner. */
const MOST_FAILURES: number = 3;

export interface Unread {
  messages: Message[];
  polls: Poll[];
  /** Changes with anything that arrives or is read. */
  key: string;
  isStuck: boolean;
}

export function triageRecord({ files }: View, agent: string): TriageRecord {
  const row = readRecords(files, TRIAGES).find((row) => row.agent === agent);
  return row ?? { agent, choice: '', unread: '', failures: 0, why: '' };
}

export function keepTriageRecord(tx: Transaction, record: TriageRecord): void {
  const rows = [...readRecords(tx.files, TRIAGES).filter(({ agent }) => agent !== record.agent), record];
  rows.sort((a, b) => a.agent.localeCompare(b.agent));
  writeRecords(tx.files, TRIAGES, rows);
}

export function unreadFor(view: View, agent: string): Unread | null {
  const messages = messagesForTriage(view, agent);
  const polls = readPolls(view).filter((poll) => awaits(poll, agent));
  if (messages.length === 0 && polls.length === 0) return null;
  const key = hashOf(JSON.stringify([unreadMessages(view, agent), polls.map(({ id }) => id)])).slice(0, 8);
  const { unread, failures } = triageRecord(view, agent);
  return { messages, polls: polls.slice(0, MOST_POLLS), key, isStuck: unread === key && failures >= MOST_FAILURES };
}

/** Messages that no heartbeat will deliver until the owner acts. */
export function undeliveredMessages(view: View): Hold[] {
  return view.team.settings.agents.flatMap((agent) => {
    const { failures, why } = triageRecord(view, agent);
    const stuck = `${agent}'s messages stay unread after ${failures} failed calls (${why}). Any new message tries again: crewtab tell ${agent} TEXT`;
    const long = `A message in queues/${agent}/INBOX.md is over ${LONGEST_MESSAGE} characters, so no prompt takes it. Shorten it, or make it a task`;
    const garbled = `queues/${agent}/INBOX.md is not UTF-8, so ${agent} gets no messages. Save it as UTF-8`;
    const isLong = unreadMessages(view, agent).some(({ text }) => text.length > LONGEST_MESSAGE);
    return [
      ...(failures >= MOST_FAILURES && unreadFor(view, agent)?.isStuck
        ? [{ key: `unread (${agent})`, text: stuck, action: `crewtab tell ${agent} TEXT` }]
        : []),
      ...(isInboxUsable(view, agent) ? [] : [{ key: `inbox (${agent})`, text: garbled, action: 'crewtab doctor' }]),
      ...(isLong ? [{ key: `long message (${agent})`, text: long, action: `crewtab inbox ${agent}` }] : []),
    ];
  });
}
