import { markTriaged } from '../../rules/messages/for-prompts.ts';
import { passOver } from '../../rules/messages/polls.ts';
import { askOwner } from '../../rules/messages/questions.ts';
import { type Message, OWNER_INBOX, REPLY_TRAILER, sendMessage, unreadMessages } from '../../rules/messages/send.ts';
import { keepTriageRecord, triageRecord } from '../../rules/state/unread.ts';
import { isOutage } from '../../schedule/spending.ts';
import { readNote } from '../../store/local/notes.ts';
import { endLine, logLine, logPath, startLine, usageLine } from '../../store/local/session-log.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { readLiveLog, removeSession } from '../../store/local/sessions.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine, replyNotice } from '../../task/notices.ts';
import type { TriageBrief } from '../prompts/triage.ts';
import { account, isAccounted } from '../session/account.ts';
import { describeEnding, type Result, readResult } from '../session/result.ts';
import type { Applied } from './apply-actions.ts';
import { askedSchema, noteOf } from './asked.ts';

/** An answer that was read and carried out, as far as it could be. */
export interface Answered extends Applied {
  brief: TriageBrief;
}

/** For the owner's messages that led to nothing, and that no session will be shown either. */
function tellOfNoAction(tx: Transaction, agent: string, read: Message[], now: number): void {
  const kept = unreadMessages(tx, agent).map(({ text }) => text);
  const spent = read.filter(({ from, text }) => from === 'owner' && !kept.includes(text));
  if (spent.length === 0) return;
  const quoted = spent.map(({ text }) => `"${oneLine(text, 200)}"`).join(', ');
  const text = `My heartbeat read ${quoted}, and took no action. I will not see it again: to have it kept, use crewtab learn or crewtab rule add.`;
  sendMessage(tx, OWNER_INBOX, { from: agent, kind: 'reply', text, now });
  for (const { at } of spent) if (at !== null) tx.addTrailer(REPLY_TRAILER, `${agent} ${at}`);
  tx.notify(replyNotice(agent, text));
}

/** Messages are read only once an answer to them was used. An answer that was refused in full is none. */
async function recordReading(
  tx: Transaction,
  agent: string,
  result: Result,
  answered: Answered | null,
  now: number,
): Promise<void> {
  const asked = readNote(tx.team.root, noteOf(agent), askedSchema);
  const before = triageRecord(tx, agent);
  const record = { ...before, choice: asked?.choice ?? before.choice };
  const { ending, usage } = result;
  if (answered && (answered.done.length > 0 || answered.refused.length === 0)) {
    const { brief, refused } = answered;
    markTriaged(tx, agent, brief.messages, now);
    if (answered.done.length === 0) tellOfNoAction(tx, agent, brief.messages, now);
    const polls = brief.polls.map(({ id }) => id);
    passOver(tx, agent, polls);
    const text = ['Part of what I was asked was not done.', ...refused].join('\n');
    if (brief.messages.length > 0 && refused.length > 0) await askOwner(tx, { from: agent, kind: 'note', text, now });
    if (asked?.unread) Object.assign(record, { unread: '', failures: 0, why: '' });
  } else if (asked?.unread && !(isOutage(ending.kind) && !usage.outputTokens && !usage.usd)) {
    const why = answered?.refused.join(' ') ?? `no list of actions came back: ${describeEnding(ending)}`;
    const failures = before.unread === asked.unread ? before.failures + 1 : 1;
    Object.assign(record, { unread: asked.unread, failures, why: oneLine(why, 400) });
  }
  if (JSON.stringify(record) !== JSON.stringify(before)) keepTriageRecord(tx, record);
}

/** Records a triage call, and opens its heartbeat's log. Returns that log so far, without its last line. */
export async function closeTriage(
  tx: Transaction,
  session: SessionOf<'triage'>,
  notes: string[],
  now: number,
  answered: Answered | null = null,
): Promise<string> {
  const { root } = tx.team;
  const result = readResult(root, session.id);
  const start = startLine('triage', session.agent, Date.parse(session.startedAt));
  const log = [
    start,
    readLiveLog(root, session.id),
    usageLine(result.usage),
    ...notes.map((note) => logLine(note)),
  ].join('');
  if (!isAccounted(tx, session)) {
    const actions = result.ending.kind === 'exited' ? 'Triaged' : `Triage failed: ${describeEnding(result.ending)}`;
    tx.files.write(logPath(session), log + endLine(actions, now));
    await recordReading(tx, session.agent, result, answered, now);
    const trailers = account(tx, session, result, now);
    await tx.commit({ actor: crewtabFor(session.agent), what: 'triage', body: notes.join('\n') || actions, trailers });
  }
  removeSession(root, session.id);
  return log;
}
