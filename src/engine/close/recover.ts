import { setTimeout as sleep } from 'node:timers/promises';
import { change } from '../../commands/change.ts';
import { removeTempFolder } from '../../job/sandbox/folders.ts';
import { endMarked, endProcesses } from '../../os/end-processes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import {
  adoptSession,
  callFolder,
  isAlive,
  listSessions,
  removeSession,
  type Session,
  strayFolders,
} from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { collectWork } from '../session/collect-work.ts';
import { SUPERVISION_MARK } from '../start/launch.ts';
import { closeTriage } from '../triage/close-triage.ts';
import { closeSession } from './close-session.ts';
import { endIfFrozen } from './liveness.ts';

async function recover(runtime: Runtime, session: Session): Promise<string[]> {
  const { root } = runtime;
  // Read first: if the team cannot be read, nothing is killed.
  const { team, board } = await openView(root);
  const lock = adoptSession(root, session);
  if (lock === null) return [];
  try {
    const call = callFolder(root, session.id);
    // The supervisor's own git may outlive it too, in the checkout that is about to be saved.
    if (!(await endProcesses(call)) || !(await endMarked(SUPERVISION_MARK, session.id))) {
      runtime.warn(`The session ${session.id} has a process that will not end, so its task stays held`);
      return [];
    }
    await removeTempFolder(call);
    const work = await collectWork(team, session, board.byId.get(session.task ?? ''));
    return await change(runtime, async (tx) => {
      if (session.mode === 'triage') await closeTriage(tx, session, [], runtime.now());
      else if (session.engine !== null) await closeSession(tx, session, work, runtime.now());
      else removeSession(root, session.id);
      return tx.made;
    });
  } finally {
    lock.release();
  }
}

/** Closes each session whose supervisor is dead, once its processes are gone too. Returns the commits' messages. */
export async function recoverDeadSessions(runtime: Runtime): Promise<string[]> {
  const { root } = runtime;
  const made: string[] = [];
  await Promise.all(listSessions(root).map((session) => endIfFrozen(root, session)));
  for (const session of listSessions(root).filter((session) => !isAlive(root, session))) {
    try {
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
