import {
  type Answer,
  assemblePoll,
  awaits,
  describePoll,
  describeTally,
  isOver,
  type Poll,
} from '../../schedule/polls.ts';
import type { View } from '../../store/read/view.ts';
import { ANSWERS, POLLS } from '../../store/records/coordination.ts';
import { readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { timestamp } from '../../task/time.ts';
import { isInboxUsable, OWNER_INBOX, sendMessage } from './send.ts';

/** Oldest first. */
export function readPolls({ files }: Pick<View, 'files'>): Poll[] {
  const answers = readRecords(files, ANSWERS);
  const rows = readRecords(files, POLLS);
  // A merge of two clones can bring back the open row of a poll that has closed.
  const closed = new Set(rows.filter((row) => row.closed !== '').map(({ id, opened }) => id + opened));
  return rows
    .filter((row) => row.closed !== '' || !closed.has(row.id + row.opened))
    .map((row) => assemblePoll(row, answers));
}

/** Closes each poll that is over, in one commit with its tally. */
export async function closePolls(tx: Transaction, now: number): Promise<void> {
  const { settings } = tx.team;
  for (const poll of readPolls(tx).filter((poll) => poll.closed === null && isOver(poll, now, settings))) {
    const asker = settings.agents.includes(poll.asker) ? poll.asker : OWNER_INBOX;
    if (!isInboxUsable(tx, asker)) continue;
    const closed = timestamp(now);
    const rows = readRecords(tx.files, POLLS).map((row) =>
      row.id === poll.id && row.closed === '' ? { ...row, closed } : row,
    );
    writeRecords(tx.files, POLLS, rows);
    const text = describePoll({ ...poll, closed });
    sendMessage(tx, asker, { from: 'crewtab', text, now });
    if (asker === OWNER_INBOX)
      tx.notify({ kind: 'answer', text: `POLL: ${poll.id} ${poll.question} — ${describeTally(poll)}` });
    await tx.commit({ actor: crewtabFor('crewtab'), what: `${poll.id}: closed`, body: text });
  }
}

export function record(tx: Transaction, answer: Answer): void {
  writeRecords(tx.files, ANSWERS, [...readRecords(tx.files, ANSWERS), answer]);
}

/** An agent that was shown a poll and gave no answer is not asked again. */
export function passOver(tx: Transaction, agent: string, shown: string[]): void {
  for (const { id } of readPolls(tx).filter((poll) => shown.includes(poll.id) && awaits(poll, agent)))
    record(tx, { poll: id, agent, answer: '', reason: '' });
}
