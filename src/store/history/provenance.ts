// What the team's history says about a task, where a field in its queue could simply have been typed.

import type { Actor } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import { hashOf } from '../files/cache.ts';
import { WORK_TRAILER } from '../git/trailers.ts';
import type { Transaction } from '../write/transaction.ts';
import { logOfTask, trailerWords } from './commit-index.ts';

/** Names an agent as one of the task's authors, in the next commit. */
export function creditWork(tx: Transaction, actor: Actor, id: string): void {
  if (actor.kind !== 'owner') tx.addTrailer(WORK_TRAILER, `${id} ${actor.name}`);
}

/** Every agent that has worked on the task. */
export async function authorsOf(root: string, id: string): Promise<string[]> {
  return [...new Set((await trailerWords(root, id, WORK_TRAILER)).flatMap(([name]) => name || []))];
}

function approval({ id, commit, approvedBy }: Task): string {
  return `${id} ${commit?.slice(0, 12) ?? 'unchecked'} by ${approvedBy}`;
}

/** Names what a task asks for, and what its author claims. Rewrapping a line changes neither. A goal has its `plan` too. */
export function textHashOf(
  { title, description, criteria, notes, summary, verify, attachments }: Task,
  plan: string | null = null,
): string {
  const parts = [
    title,
    description,
    notes,
    summary ?? '',
    ...criteria,
    ...verify.map((command) => `Verify: ${hashOf(command)}`),
    ...attachments,
  ];
  if (plan !== null) parts.push(plan);
  return hashOf(JSON.stringify(parts.map((part) => part.replace(/\s+/g, ' ').trim()))).slice(0, 12);
}

/** Puts the task's approval into the commit that gives it. */
export function vouchFor(tx: Transaction, task: Task): void {
  tx.addTrailer('Approved', approval(task));
  tx.addTrailer('Approved-Text', textHashOf(task));
}

/** Why the task's approval does not count. Null if it is the latest that a command gave, for the text as it stands. */
export async function approvalFault(root: string, task: Task): Promise<string | null> {
  const value = (key: string): string => `%(trailers:key=${key},valueonly,separator=%x20)`;
  const log = await logOfTask(root, task.id, 'Task', `${value('Approved')}|${value('Approved-Text')}`);
  const [given, text] = log.map((line) => line.split('|')).find(([approved]) => approved) ?? [];
  if (given !== approval(task))
    return `"Approved By: ${task.approvedBy}" did not come from crewtab approve or done --override.`;
  // An approval that was given in format 1 names no text.
  return text && text !== textHashOf(task) ? `The task's text has changed since ${task.approvedBy} approved it.` : null;
}
