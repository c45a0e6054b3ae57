import { change } from '../../commands/change.ts';
import { isolated } from '../../rules/isolate.ts';
import { recordLostPublishes } from '../../rules/publishes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { followUpTypedCompletions } from '../../rules/tasks/follow-ups.ts';
import { planGate, planStarts, type Start } from '../../schedule/plan.ts';
import type { Session } from '../../store/local/sessions.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { claim } from './claim.ts';

export async function startSession(runtime: Runtime, tx: Transaction, start: Start): Promise<Session> {
  const open = await claim(runtime, tx, start);
  tx.afterwards({ kind: 'launch', open });
  return open.session;
}

/** Starts all that these agents can start now. */
export async function startReady(runtime: Runtime, tx: Transaction, agents: string[]): Promise<Session[]> {
  const sessions: Session[] = [];
  await followUpTypedCompletions(runtime, tx);
  await recordLostPublishes(tx, runtime.now());
  for (const start of planStarts(teamState(tx, runtime.now()), agents)) {
    const what = start.mode === 'publish' ? `The publish of ${start.project}` : start.task.id;
    await isolated(runtime, tx, `${what} was not started`, async () => {
      sessions.push(await startSession(runtime, tx, start));
    });
  }
  return sessions;
}

/** Merges approved work now, without starting anything else. */
export function startGate(runtime: Runtime, id: string): Promise<void> {
  return change(
    runtime,
    async (tx) => {
      // In another clone, the host merges it after the next sync.
      if ((await otherHost(tx)) !== null) return;
      for (const start of planGate(teamState(tx, runtime.now()), id)) await startSession(runtime, tx, start);
    },
    { post: false },
  );
}
