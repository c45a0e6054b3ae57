import * as z from 'zod/mini';
import type { Task } from './task.ts';

/** What a notice asks of the owner. An `answer` asks nothing, and goes only to whoever asked. */
export const noticeFields = z.union([
  z.object({ kind: z.enum(['escalation', 'review']), agent: z.string(), task: z.string() }),
  z.object({ kind: z.literal('question'), question: z.string() }),
  z.object({ kind: z.literal('answer') }),
  z.object({ kind: z.literal('hold') }),
]);
export type NoticeFields = z.infer<typeof noticeFields>;

/** Plain text only informs. */
export type NewNotice = string | (NoticeFields & { text: string });

/** A cut takes a word whole or not at all: half a secret would no longer be known for one. */
export function oneLine(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  if (line.length <= limit) return line;
  let end = limit - 1;
  if (inWord(line, end)) while (inWord(line, end - 1)) end--;
  return `${line.slice(0, end).replace(/[\ud800-\udbff ]$/, '')}…`;
}

const inWord = (text: string, at: number): boolean => /[!-~]/.test(text.charAt(at));

/** The end of a text, from the start of a line or else of a word, for the same reason. */
export function tailOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = text.slice(-limit - 1);
  const lineBreak = tail.trimEnd().indexOf('\n');
  return lineBreak >= 0 ? tail.slice(lineBreak + 1) : tail.replace(/^(?:[!-~]+|.)[\udc00-\udfff]?/s, '');
}

export function unblockNotice(task: Task, completed: Pick<Task, 'id' | 'agent'>): string {
  return `UNBLOCK: ${task.agent} ${task.id} — ${completed.agent} ${completed.id} completed`;
}

export function escalationNotice(task: Task, blocker: string, help: string): NewNotice {
  const title = oneLine(task.title, 100);
  const text = `ESCALATION: ${task.agent} ${task.id} (${title}) — Blocker: ${oneLine(blocker, 600)} — Help needed: ${help}`;
  return { kind: 'escalation', agent: task.agent, task: task.id, text };
}

export function approveCommand({ id, tier }: Task): string {
  return `crewtab approve ${id}${tier === 3 ? ' --checklist "ITEM: NOTE"...' : ''}`;
}

export function reviewNotice(task: Task): NewNotice {
  const how = `${approveCommand(task)}, or crewtab reject ${task.id} --reason TEXT`;
  const text = `${task.kind === 'goal' ? 'PLAN' : 'REVIEW'}: ${task.agent} ${task.id} (${oneLine(task.title, 100)}) waits for the owner — ${how}`;
  return { kind: 'review', agent: task.agent, task: task.id, text };
}

/** A question for the owner or, if its kind is `note`, what an agent has told them. */
export interface Asked {
  id: string;
  from: string;
  text: string;
  kind?: string;
  task?: string;
}

export function questionNotice({ id, from, text, kind, task }: Asked): NewNotice {
  const start = kind === 'note' ? `MESSAGE: ${from}${task ? ` ${task}` : ''}` : `ESCALATION: ${from}`;
  return {
    kind: 'question',
    question: id,
    text: `${start} — ${oneLine(text, 1000)} — Answer with: crewtab answer ${id} TEXT`,
  };
}

export function replyNotice(agent: string, reply: string): NewNotice {
  return { kind: 'answer', text: `REPLY: ${agent} — ${oneLine(reply, 1000)}` };
}

export function alertNotice(text: string): string {
  return `ALERT: ${text}`;
}

/** For the history only: Slack hears of it from the list of what holds work up. */
export function holdNotice(text: string): NewNotice {
  return { kind: 'hold', text: alertNotice(text) };
}
