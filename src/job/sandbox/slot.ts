// What keeps jobs on one machine out of each other's way, with a sandbox or without.
import { join } from 'node:path';
import { type Lock, tryLock, waitForLock } from '../../os/lock.ts';
import { freePort } from './sockets.ts';

/** The lowest number that no running job has, so that a few databases serve every job, and a free port. */
export async function takeSlot(locks: string): Promise<{ variables: Record<string, string>; release(): void }> {
  const PORT = String(await freePort());
  for (let slot = 1; ; slot++) {
    const lock = tryLock(join(locks, `slot-${slot}.lock`));
    if (lock !== null) return { variables: { PORT, CREWTAB_SLOT: String(slot) }, release: lock.release };
  }
}

/** Null if the job was stopped while it waited. */
export async function takeTurn(locks: string, name: string, signal: AbortSignal): Promise<Lock | null> {
  while (!signal.aborted) {
    const lock = await waitForLock(join(locks, `${encodeURIComponent(name)}.turn`), 500);
    if (lock !== null) return lock;
  }
  return null;
}
