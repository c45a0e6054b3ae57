// Undoes the waits that were set while the clock was far ahead. Each would otherwise last until that date really comes.

import { isAhead } from '../../schedule/clock.ts';
import type { PollRow } from '../../schedule/polls.ts';
import type { Spending } from '../../schedule/spending.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { wasDeferredUntil } from '../../store/history/deferrals.ts';
import { POLLS } from '../../store/records/coordination.ts';
import { updatePace } from '../../store/records/pace.ts';
import { PAUSES, readRecords, readSpending, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { DAY, MINUTE, timestamp } from '../../task/time.ts';
import { isolated } from '../isolate.ts';
import type { Runtime } from '../runtime.ts';
import { dueAfter } from '../tasks/next-run.ts';

const ENTRY = { actor: crewtabFor('crewtab'), what: 'redated', body: 'It was dated by a clock that was ahead.' };

/** Each keeps its length, counted from now. */
function redateRecords(tx: Transaction, { paces, pauses, now }: TeamState): boolean {
  const early = paces.flatMap((pace) =>
    (['merged', 'published', 'wanted', 'failed'] as const)
      .filter((column) => isAhead(pace[column], now))
      .map((column) => ({ project: pace.project, column })),
  );
  for (const { project, column } of early) updatePace(tx, project, { [column]: timestamp(now) });
  if (!pauses.some(({ since }) => isAhead(since, now))) return early.length > 0;
  const redated = pauses.map((pause) => {
    if (!isAhead(pause.since, now)) return pause;
    const until = pause.until && timestamp(now + Date.parse(pause.until) - Date.parse(pause.since));
    return { ...pause, since: timestamp(now), until };
  });
  writeRecords(tx.files, PAUSES, redated);
  return true;
}

function redatePolls(tx: Transaction, now: number): boolean {
  const polls = readRecords(tx.files, POLLS);
  const isEarly = ({ opened, closed }: PollRow): boolean => closed === '' && isAhead(opened, now);
  const redate = (poll: PollRow): PollRow => {
    const deadline = timestamp(now + Date.parse(poll.deadline) - Date.parse(poll.opened));
    return isEarly(poll) ? { ...poll, opened: timestamp(now), deadline } : poll;
  };
  if (!polls.some(isEarly)) return false;
  writeRecords(tx.files, POLLS, polls.map(redate));
  return true;
}

/** Whether a triage that ran while the clock was ahead set the task's Not Before. */
async function isDeferredAhead(tx: Transaction, { id, notBefore }: Task, callsAhead: Spending[]): Promise<boolean> {
  if (!callsAhead.some(({ mode }) => mode === 'triage')) return false;
  return notBefore !== null && wasDeferredUntil(tx.team.root, id, notBefore);
}

/** A Not Before that a person chose stays. One of crewtab's is a series' next turn, or at most a day after a call. */
async function redateTask(tx: Transaction, task: Task, callsAhead: Spending[], now: number): Promise<void> {
  const parent = tx.board.byId.get(task.parent ?? '');
  const isTurn = parent?.nextRun === task.id && parent.nextRunDue === task.notBefore;
  const follows = (ended: string): boolean => {
    const wait = Date.parse(task.notBefore ?? '') - Date.parse(ended);
    return wait >= 0 && wait <= DAY + MINUTE;
  };
  if (isTurn && task.repeat !== null && isAhead(task.createdAt, now)) {
    const origin =
      parent.seriesBegan === null || isAhead(parent.seriesBegan, now) ? now : Date.parse(parent.seriesBegan);
    const notBefore = await dueAfter(tx, task.repeat, origin, now);
    await tx.update(parent.id, { seriesBegan: timestamp(origin), nextRunDue: notBefore });
    await tx.update(task.id, { notBefore, createdAt: timestamp(now) });
  } else if (
    (task.strikes > 0 && callsAhead.some((call) => call.task === task.id && follows(call.ended))) ||
    (await isDeferredAhead(tx, task, callsAhead))
  )
    await tx.update(task.id, { notBefore: null });
  else return;
  await tx.commit({ ...ENTRY, task: task.id });
}

/** True if the records changed. */
export async function mendDatesAhead(runtime: Runtime, tx: Transaction, state: TeamState): Promise<boolean> {
  const { now, tasks, faulty } = state;
  const changed = redateRecords(tx, state) && (await tx.commit({ ...ENTRY, what: 'paces and pauses redated' }));
  if (redatePolls(tx, now)) await tx.commit({ ...ENTRY, what: 'polls redated' });
  const callsAhead = readSpending(tx.files, now).filter(({ ended }) => isAhead(ended, now));
  const suspect = tasks.filter(({ createdAt }) => callsAhead.length > 0 || isAhead(createdAt, now));
  for (const task of suspect.filter((one) => isAhead(one.notBefore, now) && !isFinished(one) && !faulty.has(one.id)))
    await isolated(runtime, tx, `${task.id} was left as it is`, () => redateTask(tx, task, callsAhead, now));
  return changed;
}
