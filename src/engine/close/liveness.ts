// A supervisor that is frozen still holds its lock, but keeps no deadline. A file that it touches tells it from one that works.
import { statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { killIdentified } from '../../os/end-processes.ts';
import { processReader } from '../../os/read-processes.ts';
import { readSessionNote, type Session, sessionNotePath, writeSessionNote } from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import { MINUTE, SECOND } from '../../task/time.ts';

const SIGN_EVERY_MS: number = SECOND;

const signPath = (root: string, id: string): string => sessionNotePath(root, id, 'supervisor');

export function keepSignOfLife(root: string, { id }: Session, until: AbortSignal): void {
  writeSessionNote(root, id, 'supervisor', processReader.identityOf(process.pid));
  const timer = setInterval(() => {
    try {
      utimesSync(signPath(root, id), new Date(), new Date());
    } catch {
      // The session's folder is gone, which ends the session.
    }
  }, SIGN_EVERY_MS);
  until.addEventListener('abort', () => clearInterval(timer));
}

/** Kills the session's supervisor if it has had no sign of life for limits.stall_time. */
export async function endIfFrozen(root: string, { id }: Session): Promise<void> {
  const lastSign = (): number => statSync(signPath(root, id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const seen = lastSign();
  const silence = Date.now() - seen;
  if (silence < MINUTE || silence < (await openView(root)).team.settings.limits.stall_time) return;
  // A machine that has just woken, or whose clock was set, shows an old sign of life too.
  await sleep(4 * SIGN_EVERY_MS);
  const identity = readSessionNote(root, id, 'supervisor', z.string());
  if (identity !== null && lastSign() === seen) await killIdentified(identity);
}
