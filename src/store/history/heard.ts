// A commit's `Heard` trailer has a task's ID, and a key for each thing on it that the commit's maker had before them.
import { git } from '../../os/git.ts';
import type { Transaction } from '../write/transaction.ts';

const TRAILER: string = 'Heard';

export function addHeard(tx: Transaction, id: string, keys: string[]): void {
  tx.addTrailer(TRAILER, [id, ...keys].join(' '));
}

/** Null if no commit says. */
export async function lastHeard(root: string, id: string): Promise<string[] | null> {
  const format = `--format=%(trailers:key=${TRAILER},valueonly,unfold)`;
  const lines = (await git(root, ['log', '-1', `--grep=^${TRAILER}: ${id} `, format])).split('\n');
  const words = lines.map((line) => line.split(' ')).find(([task]) => task === id);
  return words?.slice(1) ?? null;
}
