import { setTimeout as sleep } from 'node:timers/promises';
import { change } from '../../commands/change.ts';
import { endProcesses } from '../../os/end-processes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import {
  callFolder,
  isAlive,
  listSessions,
  removeSession,
  type Session,
  strayFolders,
} from '../../store/local/sessions.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { endIfFrozen } from './liveness.ts';

/** Closes each session whose supervisor is dead, once its processes are gone too. Returns the commits' messages. */
export async function recoverDeadSessions(runtime: Runtime): Promise<string[]> {
  const { root } = runtime;
  const made: string[] = [];
  await Promise.all(listSessions(root).map((session) => endIfFrozen(root, session)));
  for (const session of listSessions(root).filter((session) => !isAlive(root, session))) {
    try {
      const { recover } = await import('./recover-session.ts');
      made.push(...(await recover(runtime, session)));
    } catch (error) {
      // One session that cannot be closed holds its own task, and not the team.
      if (!(error instanceof Refusal)) throw error;
      runtime.warn(`The session ${session.id} is not closed yet: ${error.message}`);
    }
  }
  if (strayFolders(root).length > 0) {
    // Under the lock, where no session is half open.
    await change(runtime, async () => {
      for (const id of strayFolders(root)) if (await endProcesses(callFolder(root, id))) removeSession(root, id);
    });
  }
  return made;
}

/** Returns once these sessions, which were told to stop, have ended and their work is saved. */
export async function waitForEnd(runtime: Runtime, sessions: Session[]): Promise<void> {
  for (
    const deadline = performance.now() + MINUTE;
    sessions.some((session) => isAlive(runtime.root, session));
    await sleep(50)
  ) {
    if (performance.now() > deadline)
      throw new Refusal('A session was told to stop, but is still ending', ['See crewtab status.']);
  }
  await recoverDeadSessions(runtime);
}
