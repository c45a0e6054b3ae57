import {
  isSame,
  type Message,
  type MessageFields,
  readInbox,
  withMessage,
  withoutMessages,
} from '../../format/inbox.ts';
import type { View } from '../../store/read/view.ts';
import { OWNER_INBOX_PATH, openQuestions } from '../../store/records/owner-needs.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { timestamp } from '../../task/time.ts';

export type { Message };

/** Where agents' replies and questions, and tallies, wait for the owner. */
export const OWNER_INBOX: string = 'owner';
/** Nothing marks the owner's messages read, so the oldest make way. Open questions are counted apart. */
const KEPT_FOR_OWNER: number = 30;

export const inboxPath = (agent: string): string =>
  agent === OWNER_INBOX ? OWNER_INBOX_PATH : `queues/${agent}/INBOX.md`;

/** The owner's message and a reply to it name the agent and the time of that message, so one leads to the other. */
export const SENT_TRAILER: string = 'Message';
export const REPLY_TRAILER: string = 'In-Reply-To';

export const isReply = ({ kind }: Message): boolean => kind === 'reply';

/** The most characters that a prompt takes in one message. */
export const LONGEST_MESSAGE: number = 16_000;

/** Oldest first. */
export function unreadMessages({ files }: Pick<View, 'files'>, agent: string): Message[] {
  return readInbox(files.read(inboxPath(agent)));
}

/** An inbox that cannot be written delivers nothing: what was read would stay in it, and be paid for again. */
export function isInboxUsable({ files }: Pick<View, 'files'>, agent: string): boolean {
  return files.isWritable(inboxPath(agent));
}

/** Drafts the message for the caller's next commit. `from` is `owner`, an agent, `crewtab` or a person's name. */
export function sendMessage(
  tx: Transaction,
  agent: string,
  { from, text, now, ...fields }: MessageFields & { from: string; text: string; now: number },
): void {
  const path = inboxPath(agent);
  const message = { ...fields, from, at: timestamp(now), text: text };
  tx.files.write(path, withMessage(tx.files.read(path), agent, message));
  if (agent !== OWNER_INBOX) return;
  const questions = openQuestions(tx);
  const rest = unreadMessages(tx, agent).filter((one) => !questions.some((open) => isSame(open, one)));
  markRead(tx, agent, [...questions.slice(0, -KEPT_FOR_OWNER), ...rest.slice(0, -KEPT_FOR_OWNER)]);
}

/** A message that was read leaves the file, and stays in git's history. */
export function markRead(tx: Transaction, agent: string, messages: Message[]): void {
  const text = tx.files.read(inboxPath(agent));
  if (text !== null && messages.length > 0 && isInboxUsable(tx, agent))
    tx.files.write(inboxPath(agent), withoutMessages(text, messages));
}
