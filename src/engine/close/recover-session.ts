import { change } from '../../commands/change.ts';
import { removeTempFolder } from '../../job/sandbox/folders.ts';
import { endMarked, endProcesses } from '../../os/end-processes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { adoptSession, callFolder, removeSession, type Session } from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import { collectWork } from '../session/collect-work.ts';
import { SUPERVISION_MARK } from '../start/launch.ts';
import { closeTriage } from '../triage/close-triage.ts';
import { closeSession } from './close-session.ts';

export async function recover(runtime: Runtime, session: Session): Promise<string[]> {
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
