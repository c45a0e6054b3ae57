// What a finished call leaves in the records: its cost, its log, and a pause if its runner or project is out.

import { runnerFor } from '../../job/runners/runner-for.ts';
import { countedUsd, type Outage, pausesAfter } from '../../schedule/after-call.ts';
import { describePause } from '../../schedule/pauses.ts';
import { type Spending, upToNow } from '../../schedule/spending.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { workerPausesAfter } from '../../schedule/worker-pauses.ts';
import { exactCost } from '../../store/local/session-log.ts';
import type { Session, SessionOf } from '../../store/local/sessions.ts';
import { workerOf } from '../../store/local/worker-notes.ts';
import { PAUSES, readRecords, readSpending, recordSpending, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Mode } from '../../task/actor.ts';
import { holdNotice, oneLine } from '../../task/notices.ts';
import { DAY, timestamp } from '../../task/time.ts';
import { runnerName } from '../../team/values.ts';
import { describeEnding, type Result } from './result.ts';

const MEND: Record<string, string> = {
  unavailable: '. Mend it with crewtab doctor, then crewtab resume',
  unprepared: '. Mend the project or its setup, then crewtab resume',
};

/** True if an earlier close got as far as its commit. */
export function isAccounted(tx: Transaction, session: Session): boolean {
  return readSpending(tx.files, Date.parse(session.startedAt) - DAY).some((row) => row.session === session.id);
}

function pauseAfter(tx: Transaction, call: Spending, { ending }: Result, now: number): void {
  const { settings } = tx.team;
  const outage: Outage = {
    call,
    reason: oneLine(describeEnding(ending), 400),
    resetsAt: ending.resetsAt ?? null,
    projectOf: (id) => projectOf(tx.board.byId.get(id) ?? { project: 'none' }, settings),
  };
  const [pauses, worker] = [readRecords(tx.files, PAUSES), workerOf(tx.team.root, call.session)];
  const paused =
    (worker === null ? null : workerPausesAfter(outage, worker, pauses, now)) ??
    pausesAfter(
      outage,
      { pauses, spending: upToNow(readSpending(tx.files, now - 8 * DAY), now) },
      settings.limits,
      now,
    );
  if (paused === null) return;
  writeRecords(tx.files, PAUSES, paused.pauses);
  if (paused.fresh) tx.notify(holdNotice(describePause(paused.fresh) + (MEND[ending.kind] ?? '')));
}

/** Returns the trailers that say what the call cost. */
export function account(tx: Transaction, session: SessionOf<Mode>, result: Result, now: number): [string, string][] {
  const { engine, mode, budgetUsd } = session;
  const { ending, usage, started } = result;
  const tellsDollars = runnerFor(engine.runner).tellsDollars(engine.model in tx.team.settings.prices);
  const call: Spending = {
    ...usage,
    ended: timestamp(now),
    started: session.startedAt,
    agent: session.agent,
    mode,
    task: session.task ?? '',
    runner: runnerName(engine.runner),
    model: engine.model,
    outcome: ending.kind,
    countedUsd: countedUsd({ ending: ending.kind, started, budgetUsd }, usage, tellsDollars),
    session: session.id,
  };
  // A failed triage pauses nothing: work goes on in priority order, and finds out for itself.
  if (mode !== 'triage' && ending.kind !== 'exited') pauseAfter(tx, call, result, now);
  recordSpending(tx.files, call);
  return [
    ['Session', session.id],
    ['Cost', exactCost(usage.usd)],
  ];
}
