import { Refusal } from '../../task/problem.ts';
import { SECOND } from '../../task/time.ts';
import { Draft } from '../files/draft.ts';
import { findRemote, type Remote } from '../git/remote.ts';
import { keptFromSync } from '../migrate/kept-from-sync.ts';
import { moveWait } from '../migrate/wait.ts';
import { openTeam } from '../read/team.ts';

export const loadSync = (): Promise<typeof import('./sync.ts')> => import('./sync.ts');

/** Null where heartbeats do not sync. */
export async function heartbeatRemote(root: string): Promise<Remote | null> {
  const remote = await findRemote(root);
  if (remote === null) return null;
  const { settings } = await openTeam(new Draft(root));
  return settings.sync === false || keptFromSync(root, settings) || moveWait(root, settings) !== null ? null : remote;
}

/** False after a delay, which `status` shows: a heartbeat goes on without the remote, and says nothing. */
export async function syncQuietly(root: string, remote: Remote, push: boolean): Promise<boolean> {
  try {
    await (await loadSync()).syncWith(root, remote, { timeoutMs: 20 * SECOND, push });
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
