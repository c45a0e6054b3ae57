import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { change } from '../../commands/change.ts';
import { listFolder } from '../../os/files.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { whySessionEnds } from '../../rules/sessions/on-task.ts';
import { queuePath, SETTINGS } from '../../store/files/layout.ts';
import { readSession, stopReason, writeSessionNote } from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Supervision } from '../session/supervision.ts';
import { startReady } from '../start/start-sessions.ts';

const TICK_MS: number = 250;
/** An editor's save can pass through a half-written file, so what the file says must last this long. */
const SAVE_TIME_MS: number = 1000;
/** In a busy team the queues change all the time, and every supervisor would read each change. */
const BETWEEN_READS_MS: number = 1000;
const LONGEST_RETRY_MS: number = 30_000;

function saveTimes(root: string): string {
  const agents = listFolder(join(root, 'queues')).filter((name) => !name.includes('.'));
  return [SETTINGS, ...agents.map(queuePath)]
    .map((path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0)
    .join();
}

/** What an agent has blocked on starts now, however long that agent takes to exit. */
async function startAwaited(runtime: Runtime, tx: Transaction, id: string | null): Promise<void> {
  const awaited = tx.board.byId.get(id ?? '')?.dependsOn ?? [];
  const agents = awaited.flatMap((other) => tx.board.byId.get(other) ?? []).filter(({ status }) => status === 'queued');
  if (agents.length > 0)
    await startReady(
      runtime,
      tx,
      agents.map(({ agent }) => agent),
    );
}

/** Until `until` aborts: logs the task's transitions, sends the agent's notices, and calls `stop` if the session must end. */
export async function watchSession(
  { runtime, session, log }: Supervision,
  stop: () => void,
  until: AbortSignal,
): Promise<void> {
  const { root } = runtime;
  const pause = (ms: number): Promise<boolean> => sleep(ms, true, { signal: until }).catch(() => false);
  let seen = '';
  let readAt = Number.NEGATIVE_INFINITY;
  let failures = 0;
  let retryAt = Number.POSITIVE_INFINITY;
  let status = session.mode === 'work' || session.mode === 'plan' ? 'in-progress' : 'in-review';
  while (await pause(TICK_MS)) {
    if (readSession(root, session.id) === null || stopReason(root, session.id) !== null) return stop();
    if (performance.now() < readAt + BETWEEN_READS_MS) continue;
    try {
      const times = saveTimes(root);
      if (times === seen && performance.now() < retryAt) continue;
      [seen, readAt, retryAt] = [times, performance.now(), Number.POSITIVE_INFINITY];
      const view = await openView(root);
      const now = view.board.byId.get(session.task ?? '')?.status ?? status;
      if (now !== status) {
        log.write(`${session.task}: ${status} → ${now}`, runtime.now());
        status = now;
        // Taking the lock waits out the commit that carries any notice.
        if (now === 'blocked') {
          await change(runtime, (tx) => startAwaited(runtime, tx, session.task), { post: false });
          void runtime.carryOut({ kind: 'post', team: view.team });
        }
      }
      if (whySessionEnds(session, view.board) === null || !(await pause(SAVE_TIME_MS)) || saveTimes(root) !== seen)
        continue;
      const cause = await change(runtime, async (tx) => whySessionEnds(session, tx.board));
      if (cause !== null) writeSessionNote(root, session.id, 'stop', cause);
    } catch {
      // While the state cannot be read or committed, nothing is killed. The cure may be in a file that is not watched.
      retryAt = performance.now() + Math.min(SAVE_TIME_MS * 2 ** failures++, LONGEST_RETRY_MS);
    }
  }
}
