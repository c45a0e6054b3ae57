// What a commit's maker had heard of a task.
import { HEARD_TRAILER } from '../git/trailers.ts';
import type { Transaction } from '../write/transaction.ts';
import { commitsWith, trailerWords } from './commit-index.ts';

export function addHeard(tx: Transaction, id: string, keys: string[]): void {
  tx.addTrailer(HEARD_TRAILER, [id, ...keys].join(' '));
}

export async function lastHeardIn(root: string, id: string): Promise<string | null> {
  return (await commitsWith(root, id, [HEARD_TRAILER])).split('\n')[0] || null;
}

/** Null if no commit says. */
export async function lastHeard(root: string, id: string): Promise<string[] | null> {
  return (await trailerWords(root, id, HEARD_TRAILER))[0] ?? null;
}
