import { readSession } from '../store/local/sessions.ts';
import { PACES, paceOf, updatePace } from '../store/records/pace.ts';
import { readRecords } from '../store/records/records.ts';
import type { Transaction } from '../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../task/actor.ts';
import { holdNotice, oneLine, tailOf } from '../task/notices.ts';
import { timestamp } from '../task/time.ts';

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
  const shown = tailOf(output, 4000);
  const error = oneLine(tailOf(shown, 300), 300);
  const counted = { running: '', wanted: pace.wanted || at, failures: pace.failures + 1, failed: at, error };
  updatePace(tx, name, { ...counted, published: cutShort ? at : pace.published });
  if (pace.error === '') {
    const next = `It is tried ${tx.team.settings.limits.attempts} times, then waits for a merge or crewtab publish ${name}`;
    tx.notify(holdNotice(`Publishing ${name} failed: ${error}. ${next}`));
  }
  await tx.commit({ actor: CREWTAB, what: `${name}: publish failed`, body: shown });
}

/** A publish whose session is gone, and left no result, was cut short. */
export async function recordLostPublishes(tx: Transaction, now: number): Promise<void> {
  for (const { project, running } of readRecords(tx.files, PACES)) {
    if (running === '' || readSession(tx.team.root, running) !== null) continue;
    await recordFailure(tx, project, 'it was cut short, and may have gone out', true, now);
  }
}
