// The log is the outbox: each notice is a trailer of its commit.
import * as z from 'zod/mini';
import { git } from '../../os/git.ts';
import { DAY, SECOND, timestamp } from '../../task/time.ts';
import { readNote, writeNote } from '../local/notes.ts';

export interface Notice {
  commit: string;
  at: string;
  text: string;
}

/** Oldest first. */
async function readNotices(root: string, range: string[]): Promise<Notice[]> {
  const format = '--format=%H %ct%n%(trailers:key=Notice,valueonly,unfold)';
  const stdout = await git(root, ['log', '-z', '--reverse', '--grep=^Notice: ', format, ...range]);
  return stdout.split('\0').flatMap((entry) => {
    const [head = '', ...texts] = entry.trim().split('\n');
    const [commit = '', seconds] = head.split(' ');
    return texts.map((text) => ({ commit, at: timestamp(Number(seconds) * SECOND), text }));
  });
}

export function recentNotices(root: string, now: number, most: number): Promise<Notice[]> {
  return readNotices(root, [`--since=${timestamp(now - DAY)}`, `--max-count=${most}`]).catch(() => []);
}

/** Why the last posts failed. Null if none did. */
export function deliveryFailure(root: string): string | null {
  return readNote(root, 'slack', z.string());
}

export function noteDeliveryFailure(root: string, failure: string | null): void {
  writeNote(root, 'slack', failure);
}
