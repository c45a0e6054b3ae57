import { openQuestions } from '../../store/records/owner-needs.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { oneLine, questionNotice } from '../../task/notices.ts';
import { LONGEST_MESSAGE, markRead, OWNER_INBOX, sendMessage, unreadMessages } from './send.ts';

const MOST_QUOTED: number = 3;

/** A question for the owner, unless their inbox holds the same one. */
export function askOwner(tx: Transaction, from: string, question: string, now: number, task?: string): void {
  if (
    unreadMessages(tx, OWNER_INBOX).some(
      (message) => !message.kind && message.from === from && message.text === question,
    )
  )
    return;
  sendMessage(tx, OWNER_INBOX, { from, task, text: question, now });
  tx.notify(questionNotice(from, question));
}

/** Closes the agent's questions. Returns the owner's words with them: a heartbeat does not remember what it asked. */
export function answerQuestions(tx: Transaction, agent: string, words: string): string {
  const questions = openQuestions(tx).filter(({ from }) => from === agent);
  markRead(tx, OWNER_INBOX, questions);
  for (const { at, text, task } of questions)
    sendMessage(tx, OWNER_INBOX, { from: agent, kind: 'answered', task, text, now: Date.parse(at ?? '') });
  const asked = questions.slice(-MOST_QUOTED).map(({ text }) => `You had asked: ${oneLine(text, 500)}`);
  const whole = [words, ...asked].join('\n\n');
  return whole.length <= LONGEST_MESSAGE ? whole : words;
}
