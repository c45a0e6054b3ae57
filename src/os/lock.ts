import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from './files.ts';

/** A kernel lock. It belongs to the open file, so it ends with its holder and can be handed to a child. */
export interface Lock {
  fd: number;
  release(): void;
}

interface Addon {
  /** Throws EAGAIN if the lock is taken. A length of 0 is the whole file. */
  tryLock(fd: number, offset: number, length: number, exclusive: boolean): void;
}

let addon: Addon | undefined;

/** The package's own search for this binary takes half as long as Node's start. package.json pins its version. */
function loadAddon(): Addon {
  const load = createRequire(import.meta.url);
  const folder = join(
    dirname(load.resolve('fs-native-extensions')),
    'prebuilds',
    `${process.platform}-${process.arch}`,
  );
  return load(join(folder, 'fs-native-extensions.node'));
}

function acquire(path: string, shared: boolean): Lock | null {
  // Loaded here, because most reads take no lock.
  addon ??= loadAddon();
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, 'a+');
  try {
    addon.tryLock(fd, 0, 0, !shared);
    return { fd, release: (): void => closeSync(fd) };
  } catch (error) {
    closeSync(fd);
    if (hasCode(error, 'EAGAIN')) return null;
    throw error;
  }
}

export function tryLock(path: string): Lock | null {
  return acquire(path, false);
}

/** Null if the lock is still taken after `timeoutMs`. */
export async function waitForLock(path: string, timeoutMs: number): Promise<Lock | null> {
  for (const began = performance.now(); ; ) {
    const lock = tryLock(path);
    const waited = performance.now() - began;
    if (lock !== null || waited >= timeoutMs) return lock;
    // Ever less often, or a dozen waiters would take the CPU from the holder.
    await sleep(Math.min(2 + waited / 5, 75) * (0.5 + Math.random()));
  }
}

/** The probe is shared, so that two probes never take each other for the holder. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const probe = acquire(path, true);
  probe?.release();
  return probe === null;
}
