// Which messages a triage takes, which a session takes, and which stay after a triage for the next session.
import { listSessions, type Session } from '../../store/local/sessions.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { isFinished } from '../../task/task.ts';
import { sessionsOn } from '../sessions/on-task.ts';
import { subjectOf } from './blockers.ts';
import {
  inboxPath,
  isInboxUsable,
  LONGEST_MESSAGE,
  type Message,
  markRead,
  sendMessage,
  unreadMessages,
} from './send.ts';
import { allMessages, isAmong, readShown } from './shown.ts';

const MOST_MESSAGES: number = 12;
/** Of other agents' messages, for an agent that has no session for a long time. */
const MOST_KEPT: number = 30;

/** The oldest messages that fit one prompt, each of them whole. The rest stay unread. */
function batch(messages: Message[]): Message[] {
  let room = LONGEST_MESSAGE;
  const fitting = messages.filter(({ text }) => text.length <= LONGEST_MESSAGE).slice(0, MOST_MESSAGES);
  return fitting.filter(({ text }) => {
    room -= text.length;
    return room >= 0;
  });
}

export const hasOpenTask = ({ board }: View, agent: string): boolean =>
  board.tasks.some((task) => task.agent === agent && !isFinished(task));

/** A review cannot add a task, and the manager's messages call for its triage's actions. */
export const standsInForTriage = ({ team }: View, { mode, agent }: Session): boolean =>
  mode === 'work' && agent !== team.settings.manager;

/** Leaves out what the agent's running session is reading, and blockers whose session has yet to end. */
export function messagesForTriage(view: View, agent: string): Message[] {
  const fresh = isInboxUsable(view, agent) ? unreadMessages(view, agent).filter(({ triaged }) => !triaged) : [];
  if (fresh.length === 0) return [];
  const { root } = view.team;
  const readers = listSessions(root).filter((session) => session.agent === agent && standsInForTriage(view, session));
  const taken = readers.flatMap(({ id }) => allMessages(readShown(root, id)));
  const isEarly = (message: Message): boolean => {
    const id = subjectOf(message);
    return id !== undefined && sessionsOn(root, id).length > 0;
  };
  return batch(fresh.filter((message) => !isAmong(taken, message) && !isEarly(message)));
}

/** crewtab's own messages are for triage alone. A session that does not stand in for it gets only the owner's. */
export function messagesForSession(view: View, session: Session, shown: Message[]): Message[] {
  if (!isInboxUsable(view, session.agent)) return [];
  const takesAll = standsInForTriage(view, session);
  const messages = unreadMessages(view, session.agent)
    .filter((message) => (takesAll ? message.from !== 'crewtab' : message.from === 'owner') && !isAmong(shown, message))
    .sort((a, b) => (a.at ?? 'typed').localeCompare(b.at ?? 'typed'));
  return batch(messages).map((message) => (takesAll ? message : { ...message, triaged: 'yes' }));
}

/** The manager's triage is the reader of its messages, unless the manager works too. */
function isForSessionToo(view: View, agent: string, { from }: Message): boolean {
  const { manager, agents } = view.team.settings;
  if (agent !== manager) return from !== 'crewtab';
  return from === 'owner' && (agents.length === 1 || hasOpenTask(view, agent));
}

/** No triage is shown these again. Those that a session should know stay in the inbox for it. */
export function markTriaged(tx: Transaction, agent: string, messages: Message[], now: number): void {
  for (const message of messages) {
    const before = tx.files.read(inboxPath(agent));
    markRead(tx, agent, [message]);
    // One that has gone meanwhile was read by a session, or taken back by its writer.
    if (tx.files.read(inboxPath(agent)) === before || !isForSessionToo(tx, agent, message)) continue;
    sendMessage(tx, agent, { ...message, triaged: 'yes', now: message.at === null ? now : Date.parse(message.at) });
  }
  const kept = unreadMessages(tx, agent).filter(({ triaged, from }) => triaged && from !== 'owner');
  markRead(tx, agent, kept.slice(0, -MOST_KEPT));
}
