import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../../rules/runtime.ts';
import type { OpenSession } from '../../store/local/sessions.ts';

/** The descriptor on which a supervisor inherits its session's lock. */
export const LOCK_FD: number = 3;
/** In the environment of the git processes that a supervisor runs for a session. */
export const SUPERVISION_MARK: string = 'CREWTAB_SUPERVISION';
export const SUPERVISOR_LOG: string = '.crewtab/supervisor.log';

/** A parent's debugger or preloaded script could crash every supervisor. Its choice of certificates is needed. */
function environment(): NodeJS.ProcessEnv {
  const NODE_OPTIONS = process.env.NODE_OPTIONS?.match(/--use-\w+-ca\b/g)?.join(' ');
  return { ...process.env, NODE_OPTIONS, [SUPERVISION_MARK]: undefined };
}

/**
 * The one place where a session leaves this process. The supervisor inherits the lock, so there is no moment at
 * which a claimed session looks dead.
 */
export async function launchSupervisor(
  { argv: [node, bin], root }: Runtime,
  { session, lock }: OpenSession,
): Promise<void> {
  const log = join(root, SUPERVISOR_LOG);
  const errors = openSync(log, (statSync(log, { throwIfNoEntry: false })?.size ?? 0) > 200_000 ? 'w' : 'a');
  try {
    const child = spawn(node, [bin, '-C', root, 'supervise', session.id], {
      cwd: root,
      env: environment(),
      detached: true,
      stdio: ['ignore', 'ignore', errors, lock.fd],
    });
    await once(child, 'spawn');
    child.unref();
  } finally {
    closeSync(errors);
    lock.release();
  }
}
