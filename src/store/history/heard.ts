// What a commit's maker had heard of a task.
import { HEARD_TRAILER } from '../git/trailers.ts';
import type { Transaction } from '../write/transaction.ts';
import { commitsWith, logOfTask } from './commit-index.ts';

export function addHeard(tx: Transaction, id: string, keys: string[]): void {
  tx.addTrailer(HEARD_TRAILER, [id, ...keys].join(' '));
}

export async function lastHeardIn(root: string, id: string): Promise<string | null> {
  return (await commitsWith(root, id, [HEARD_TRAILER])).split('\n')[0] || null;
}

/** Null if no commit says. */
export async function lastHeard(root: string, id: string): Promise<string[] | null> {
  const lines = await logOfTask(root, id, HEARD_TRAILER, `%(trailers:key=${HEARD_TRAILER},valueonly,unfold)`);
  const words = lines.map((line) => line.split(' ')).find(([task]) => task === id);
  return words?.slice(1) ?? null;
}
