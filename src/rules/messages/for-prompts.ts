// Which messages a prompt takes, and what a work session does with them.

import * as z from 'zod/mini';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { readSession, type Session } from '../../store/local/sessions.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { sessionsOn } from '../sessions/on-task.ts';
import { subjectOf } from './blockers.ts';
import { isInboxUsable, LONGEST_MESSAGE, type Message, markRead, unreadMessages } from './send.ts';

const MOST_MESSAGES: number = 12;

const message = z.object({ from: z.string(), at: z.nullable(z.string()), text: z.string() });
const shownSchema = z.object({ session: z.string(), messages: z.array(message) });
const noteOf = (agent: string): string => `mail/${agent}`;

/** The oldest messages that fit one prompt, each of them whole. The rest stay unread. */
function batch(messages: Message[]): Message[] {
  let room = LONGEST_MESSAGE;
  const fitting = messages.filter(({ text }) => text.length <= LONGEST_MESSAGE).slice(0, MOST_MESSAGES);
  return fitting.filter(({ text }) => {
    room -= text.length;
    return room >= 0;
  });
}

/** Leaves out what the agent's running session is reading, and blockers whose session has yet to end. */
export function messagesForTriage(view: View, agent: string): Message[] {
  if (!isInboxUsable(view, agent)) return [];
  const { root } = view.team;
  const shown = readNote(root, noteOf(agent), shownSchema);
  const taken = shown && readSession(root, shown.session) ? shown.messages : [];
  const isTaken = ({ at, text }: Message): boolean => taken.some((other) => other.at === at && other.text === text);
  const isEarly = (message: Message): boolean => {
    const id = subjectOf(message);
    return id !== undefined && sessionsOn(root, id).length > 0;
  };
  return batch(unreadMessages(view, agent).filter((message) => !isTaken(message) && !isEarly(message)));
}

/** The manager's messages, and crewtab's own, call for triage's actions, so they wait for a heartbeat. */
export function messagesForWork(view: View, { id, agent }: Session): Message[] {
  if (agent === view.team.settings.manager || !isInboxUsable(view, agent)) return [];
  const messages = batch(unreadMessages(view, agent).filter(({ from }) => from !== 'crewtab'));
  writeNote(view.team.root, noteOf(agent), messages.length > 0 ? { session: id, messages } : null);
  return messages;
}

export function markShownMessagesRead(tx: Transaction, { id, agent }: Session): void {
  const shown = readNote(tx.team.root, noteOf(agent), shownSchema);
  if (shown?.session === id) markRead(tx, agent, shown.messages);
}
