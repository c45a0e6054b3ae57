// What an agent puts to the owner has an ID, and only an answer to that ID closes it.
import { highestQuestion, questionId, questionNumber } from '../../format/inbox.ts';
import { QUESTION_TRAILER } from '../../store/git/trailers.ts';
import { highestQuestionInHistory } from '../../store/history/questions.ts';
import type { View } from '../../store/read/view.ts';
import { openQuestions, type Question } from '../../store/records/owner-needs.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { oneLine, questionNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { markRead, OWNER_INBOX, sendMessage, unreadMessages } from './send.ts';

/** Of the question, in characters, that go back with its answer. */
export const MOST_QUOTED: number = 2000;

/** Adds nothing if the same is open already. */
export async function askOwner(
  tx: Transaction,
  asked: { from: string; text: string; now: number; task?: string; kind?: 'note' },
): Promise<void> {
  if (openQuestions(tx).some(({ from, text }) => from === asked.from && text === asked.text)) return;
  const inFile = highestQuestion(unreadMessages(tx, OWNER_INBOX));
  const number = Math.max(inFile, await highestQuestionInHistory(tx.team.root)) + 1;
  const question = { ...asked, id: questionId(number) };
  sendMessage(tx, OWNER_INBOX, question);
  tx.addTrailer(QUESTION_TRAILER, String(number));
  tx.notify(questionNotice(question));
}

/** What agents have told the owner. It no longer waits once its task is finished, but can still be answered. */
export function unansweredNotes(view: View): Question[] {
  return unreadMessages(view, OWNER_INBOX).filter(
    (message): message is Question =>
      message.id !== undefined && message.kind === 'note' && view.team.settings.agents.includes(message.from),
  );
}

export function requireOpenQuestion(view: View, spelling: string): Question {
  const number = questionNumber(spelling);
  const isIt = ({ id }: { id?: string }): boolean => number !== null && questionNumber(id) === number;
  const open = openQuestions(view);
  const found = [...open, ...unansweredNotes(view)].find(isIt);
  if (found) return found;
  const help = open.map(({ id, from, text }) => `Open: ${id} from ${from}: ${oneLine(text, 100)}`);
  const closed = unreadMessages(view, OWNER_INBOX).find(isIt);
  if (closed === undefined) throw new Refusal(`There is no question "${oneLine(spelling, 40)}"`, help, 'not-found');
  const why = closed.kind === 'answered' ? 'is answered already' : 'needs no answer any more';
  throw new Refusal(`${closed.id} ${why}`, [`To say more: crewtab tell ${closed.from} TEXT`, ...help], 'conflict');
}

/** The answer quotes its question, since an agent does not remember what it asked. Returns it as it was sent. */
export function answerQuestion(tx: Transaction, question: Question, words: string, now: number): string {
  const { id, from, at, task, text, kind } = question;
  markRead(tx, OWNER_INBOX, [question]);
  sendMessage(tx, OWNER_INBOX, { id, from, task, text, kind: 'answered', now: Date.parse(at ?? '') });
  const answer = `${words}\n\nYou had ${kind === 'note' ? 'said' : 'asked'}: ${oneLine(text, MOST_QUOTED)}`;
  sendMessage(tx, from, { from: 'owner', task, text: answer, now });
  return answer;
}
