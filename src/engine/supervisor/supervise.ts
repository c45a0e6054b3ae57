import { statSync } from 'node:fs';
import { change } from '../../commands/change.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { keepUp } from '../../rules/state/upkeep.ts';
import { openLiveLog } from '../../store/local/session-log.ts';
import { liveLogPath, type OpenSession, readSession, removeSession, type Session } from '../../store/local/sessions.ts';
import { teamRedactor } from '../../store/read/team.ts';
import type { View } from '../../store/read/view.ts';
import { whoHas } from '../../store/records/blockers.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { keepSignOfLife } from '../close/liveness.ts';
import { tidyAfterMerge } from '../gate/landing.ts';
import { runGate } from '../gate/run-gate.ts';
import { beat } from '../heartbeat/beat.ts';
import { runPublish } from '../publish/run-publish.ts';
import type { Close, Supervision } from '../session/supervision.ts';
import { SUPERVISION_MARK } from '../start/launch.ts';
import { startReady } from '../start/start-sessions.ts';
import { unattended } from '../unattended.ts';
import { runSession } from './run-session.ts';
import { watchSession } from './watch.ts';

/** Going on is cheaper than starting Node again. Not after an upgrade, and not all night, so that memory is given back. */
function mayTakeAnother(): boolean {
  const installedAt = statSync(new URL(import.meta.url), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
  return installedAt < performance.timeOrigin && performance.now() < 10 * MINUTE;
}

function runOfItsKind({ session, ...run }: Supervision): Promise<Close> {
  if (session.mode === 'triage') throw new Refusal('A triage runs in its heartbeat, and has no supervisor');
  if (session.mode === 'gate') return runGate({ ...run, session });
  return session.mode === 'publish' ? runPublish({ ...run, session }) : runSession({ ...run, session });
}

/** Does the session's work, for as long as nothing tells it to stop. */
async function runWatched(runtime: Runtime, session: Session, shutdown: AbortSignal): Promise<Close> {
  const [stop, over] = [new AbortController(), new AbortController()];
  const log = openLiveLog(liveLogPath(runtime.root, session.id), teamRedactor(runtime.root));
  const run: Supervision = { runtime, session, log, signal: AbortSignal.any([stop.signal, shutdown]) };
  const watching = watchSession(run, () => stop.abort(), over.signal);
  try {
    return await runOfItsKind(run);
  } finally {
    over.abort();
    await watching;
  }
}

/** One step under the lock, so the team never looks idle in between. One new session may be kept for this process. */
async function closeAndStartNext(
  runtime: Runtime,
  session: Session,
  close: Close,
  shutdown: AbortSignal,
): Promise<{ view: View; next: OpenSession | null }> {
  let next: OpenSession | null = null;
  const carryOut: Runtime['carryOut'] = async (effect) => {
    if (effect.kind === 'launch' && next === null && mayTakeAnother()) next = effect.open;
    else await runtime.carryOut(effect);
  };
  const view = await change(
    { ...runtime, carryOut },
    async (tx) => {
      if (session.engine !== null || readSession(runtime.root, session.id) !== null) await close(tx);
      removeSession(runtime.root, session.id);
      if (shutdown.aborted) return tx;
      await keepUp(runtime, tx);
      await startReady(runtime, tx, tx.team.settings.agents);
      return tx;
    },
    { post: false },
  ).catch(async (error: unknown) => {
    if (next !== null) await runtime.carryOut({ kind: 'launch', open: next });
    throw error;
  });
  return { view, next };
}

/** A task that waits on a request need not wait for the manager's next heartbeat as well. */
async function wakeManager(runtime: Runtime, view: View, session: Session): Promise<void> {
  const task = view.board.byId.get(session.task ?? '');
  if (task && whoHas(view, task) === 'manager') await beat(runtime, view.team.settings.manager);
}

/** Runs a claimed session to its end. Returns the session that this process is to run next, if there is one. */
export async function superviseSession(
  runtime: Runtime,
  { session, lock }: OpenSession,
  shutdown: AbortSignal,
): Promise<OpenSession | null> {
  const closed = new AbortController();
  const warn = (error: unknown): void => runtime.warn(messageOf(error));
  process.env[SUPERVISION_MARK] = session.id;
  keepSignOfLife(runtime.root, session, closed.signal);
  try {
    const { task } = session;
    const subject = task ?? `the publish of ${session.project}`;
    const what = {
      source: subject,
      lead: `The supervisor of ${subject} failed`,
      action: 'crewtab doctor',
      agent: null,
      task,
    };
    const { view, next } = await unattended(runtime, what, async () =>
      closeAndStartNext(runtime, session, await runWatched(runtime, session, shutdown), shutdown),
    );
    // The next session waits for none of these. The process does, before it exits.
    void runtime.carryOut({ kind: 'post', team: view.team });
    if (session.mode === 'gate') void tidyAfterMerge(view, session).catch(warn);
    if (!shutdown.aborted) void wakeManager(runtime, view, session).catch(warn);
    return next;
  } finally {
    closed.abort();
    lock.release();
  }
}
