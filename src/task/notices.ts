import type { Task } from './task.ts';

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

export function escalationNotice(task: Task, blocker: string, help: string): string {
  const title = oneLine(task.title, 100);
  return `ESCALATION: ${task.agent} ${task.id} (${title}) — Blocker: ${oneLine(blocker, 600)} — Help needed: ${help}`;
}

export function reviewNotice(task: Task): string {
  const how = `crewtab approve ${task.id}, or crewtab reject ${task.id} --reason TEXT`;
  return `REVIEW: ${task.agent} ${task.id} (${oneLine(task.title, 100)}) waits for the owner — ${how}`;
}

export function alertNotice(text: string): string {
  return `ALERT: ${text}`;
}
