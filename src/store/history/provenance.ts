// What the team's history says about a task, where a field in its queue could simply have been typed.

import { git } from '../../os/git.ts';
import type { Actor } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import { WORK_TRAILER } from '../git/trailers.ts';
import type { Transaction } from '../write/transaction.ts';

async function logOf(root: string, id: string, format: string): Promise<string[]> {
  const filter = [`--grep=^Task: ${id}$`];
  return (await git(root, ['log', ...filter, `--format=${format}`])).split('\n');
}

/** Names an agent as one of the task's authors, in the next commit. */
export function creditWork(tx: Transaction, actor: Actor, id: string): void {
  if (actor.kind !== 'owner') tx.addTrailer(WORK_TRAILER, `${id} ${actor.name}`);
}

/** Every agent that has worked on the task. */
export async function authorsOf(root: string, id: string): Promise<string[]> {
  const format = `--format=%(trailers:key=${WORK_TRAILER},valueonly)`;
  const log = await git(root, ['log', `--grep=^${WORK_TRAILER}: ${id} `, format]);
  const credits = log.split('\n').map((line) => line.split(' '));
  return [...new Set(credits.flatMap(([task, name]) => (task === id && name ? name : [])))];
}

function approval({ id, commit, approvedBy }: Task): string {
  return `${id} ${commit?.slice(0, 12) ?? 'unchecked'} by ${approvedBy}`;
}

/** Puts the task's approval into the commit that gives it. */
export function vouchFor(tx: Transaction, task: Task): void {
  tx.addTrailer('Approved', approval(task));
}

/** Whether the task's approval is the latest that a command gave. */
export async function isVouchedFor(root: string, task: Task): Promise<boolean> {
  const approvals = await logOf(root, task.id, '%(trailers:key=Approved,valueonly)');
  return approvals.find(Boolean) === approval(task);
}
