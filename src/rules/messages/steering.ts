// What is said to an agent while it works: comments, messages and changes to its task. Each reaches it once.
import { join } from 'node:path';
import { describeMessages, quoted } from '../../format/inbox.ts';
import { hashOf } from '../../store/files/cache.ts';
import { readSession, type Session } from '../../store/local/sessions.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Actor } from '../../task/actor.ts';
import { commentsFor } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Comment, Task } from '../../task/task.ts';
import { hasOpenTask, messagesForSession, standsInForTriage } from './for-prompts.ts';
import { type Message, markRead, unreadMessages } from './send.ts';
import { allMessages, isAmong, readShown, type Shown, writeShown } from './shown.ts';

/** For a reviewer, whose approval lets work merge over what was said after its submission. */
export const UNSEEN_BY_AUTHOR: string =
  'The author has not seen this. If it asks for anything that the work does not do, reject the work and say so.';

const keyOf = ({ at, by, text }: Comment): string => hashOf(JSON.stringify([at, by, text])).slice(0, 12);

function partsOf({ team: { root }, board }: View, task: Task): Pick<Shown, 'text' | 'comments'> {
  const { title, description, criteria, verify, attachments, notes } = task;
  const listed = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');
  const lists = {
    'acceptance criteria': listed(criteria),
    'Verify commands': listed(verify),
    'attached files': listed(attachments.map((path) => join(root, path))),
  };
  return { text: { title, description, ...lists, notes }, comments: commentsFor(task, board.tasks).map(keyOf) };
}

/** Notes what the session's prompt shows of its task. Returns the messages for that prompt. */
export function beginSteering(view: View, session: Session, task: Task): Message[] {
  const inPrompt = messagesForSession(view, session, []);
  writeShown(view.team.root, session.id, { ...partsOf(view, task), inPrompt, since: [] });
  return inPrompt;
}

/** What the session has not been shown, in words for it, and what it will have been shown with those. */
function findUnread(view: View, session: Session): { words: string; after: Shown } | null {
  const { root } = view.team;
  const shown = readShown(root, session.id);
  const task = view.board.byId.get(session.task ?? '');
  if (shown === null || task === undefined || view.board.faulty.has(task.id)) return null;
  const parts = partsOf(view, task);
  const edits = Object.entries(parts.text).filter(([name, text]) => text !== (shown.text[name] ?? ''));
  // crewtab's own comments are for the owner, about the file.
  const comments = commentsFor(task, view.board.tasks).filter(
    (one) => ![session.agent, 'crewtab'].includes(one.by ?? '') && !shown.comments.includes(keyOf(one)),
  );
  const messages = messagesForSession(view, session, allMessages(shown));
  const unread = [
    ...edits.map(([name, text]) => `${task.id} was edited. Its ${name}, now:\n${quoted(text || '(none)')}`),
    ...comments.map(({ by, text, on }) => `A comment on ${on}${by ? ` from ${by}` : ''}:\n${quoted(text)}`),
    describeMessages(messages),
  ].filter(Boolean);
  if (unread.length === 0) return null;
  const isLate = session.mode === 'review' && edits.length + comments.length > 0;
  const words = ['This came for you while you worked.', ...unread, ...(isLate ? [UNSEEN_BY_AUTHOR] : [])].join('\n\n');
  return { words, after: { ...shown, ...parts, since: [...shown.since, ...messages] } };
}

export const peekUnread = (view: View, session: Session): string | null => findUnread(view, session)?.words ?? null;

/** The caller must show the words to the agent. Null if there are none. */
export function takeUnread(view: View, session: Session): string | null {
  const unread = findUnread(view, session);
  if (unread) writeShown(view.team.root, session.id, unread.after);
  return unread?.words ?? null;
}

/** What a session has changed in its own task is no news to it. Anyone else's change to that part still is. */
export function noteOwnEdit(view: View, actor: Actor, before: Task, after: Task): void {
  const { team } = view;
  const session = actor.kind === 'agent' && actor.session?.task === after.id && actor.session;
  const shown = session && readShown(team.root, session.id);
  if (!shown) return;
  const was = partsOf(view, before).text;
  const known = Object.entries(partsOf(view, after).text).filter(([name]) => shown.text[name] === was[name]);
  writeShown(team.root, session.id, { ...shown, text: { ...shown.text, ...Object.fromEntries(known) } });
}

/** Whatever the runner, nothing is submitted or approved over an unread word. */
export function refuseIfUnread(view: View, actor: Actor, verb: 'done' | 'approve' | 'propose'): void {
  const session = actor.kind === 'agent' && actor.session && readSession(view.team.root, actor.session.id);
  const unread = session ? takeUnread(view, session) : null;
  if (unread) throw new Refusal(`Not yet. ${unread}\n`, [`Act on it, then call ${verb} again.`], 'conflict');
}

/** For a session that acted on its prompt. A review leaves the messages for the agent's own work, if it has any. */
export function markShownMessagesRead(tx: Transaction, session: Session): void {
  const { id, agent, mode, task } = session;
  const shown = readShown(tx.team.root, id);
  if (shown === null || (mode === 'review' && hasOpenTask(tx, agent))) return;
  // A program may have exited at the refusal of its `done`, without reading it.
  const isUnfinished = mode === 'work' && tx.board.statusOf(task ?? '') !== 'in-review';
  const read = isUnfinished ? shown.inPrompt : allMessages(shown);
  const triaged = unreadMessages(tx, agent).filter((message) => message.triaged && isAmong(read, message));
  markRead(tx, agent, standsInForTriage(tx, session) ? read : triaged);
}
