import type { Runtime } from '../../rules/runtime.ts';
import { nextPublishAt } from '../../schedule/pacing.ts';
import { activePauses, pauseOn } from '../../schedule/pauses.ts';
import { type OpenSession, readSession } from '../../store/local/sessions.ts';
import { teamRedactor } from '../../store/read/team.ts';
import { paceOf, updatePace } from '../../store/records/pace.ts';
import { PAUSES, readRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../../task/actor.ts';
import { alertNotice, oneLine } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';
import { openClaimed } from './open-claimed.ts';

export const CREWTAB: Actor = crewtabFor('crewtab');

/** One that was cut short may have gone out, so it counts against the pace. */
export async function recordFailure(
  tx: Transaction,
  name: string,
  output: string,
  cutShort: boolean,
  now: number,
): Promise<void> {
  const pace = paceOf(tx, name);
  const at = timestamp(now);
  const shown = teamRedactor(tx.team.root)(output).slice(-4000);
  const error = oneLine(shown.slice(-300), 300);
  const counted = { running: '', wanted: pace.wanted || at, failures: pace.failures + 1, failed: at, error };
  updatePace(tx, name, { ...counted, published: cutShort ? at : pace.published });
  if (pace.error === '') {
    const next = `It is tried ${tx.team.settings.limits.attempts} times, then waits for a merge or crewtab publish ${name}`;
    tx.notify(alertNotice(`Publishing ${name} failed: ${error}. ${next}`));
  }
  await tx.commit({ actor: CREWTAB, what: `${name}: publish failed`, body: shown });
}

/** Claims the project's publish if one is due and none is running. */
export async function claimPublish(runtime: Runtime, tx: Transaction, name: string): Promise<OpenSession | null> {
  const { root, settings } = tx.team;
  const now = runtime.now();
  const { running } = paceOf(tx, name);
  if (running !== '' && readSession(root, running) !== null) return null;
  if (running !== '') await recordFailure(tx, name, 'it was cut short, and may have gone out', true, now);
  const due = nextPublishAt(paceOf(tx, name), settings.projects[name], settings.limits);
  if (due === null || due > now || pauseOn('crewtab', activePauses(readRecords(tx.files, PAUSES), now))) return null;
  const details = { task: null, project: name, engine: null, budgetUsd: 0, attempt: 0, resumed: false };
  return openClaimed(root, { ...details, mode: 'gate', agent: 'crewtab', startedAt: timestamp(now) }, (id) => {
    updatePace(tx, name, { running: id, wanted: '' });
    return tx.commit({ actor: CREWTAB, what: `${name}: publishing` });
  });
}
