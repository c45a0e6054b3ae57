// A blocker goes to the manager's inbox, and to the owner once if the manager does not settle it.
import { type Blocker, isPastManager, MOST_FREED, overdueWaits } from '../../schedule/blockers.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import type { View } from '../../store/read/view.ts';
import { blockOf, isCurrent, whoHas } from '../../store/records/blockers.ts';
import { BLOCKERS } from '../../store/records/coordination.ts';
import { readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../../task/actor.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { escalationNotice, oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { isInboxUsable, type Message, markRead, sendMessage, unreadMessages } from './send.ts';

export { whoHas };

/** Long waits that the manager has in hand at one time. */
const MOST_WAITS: number = 10;

/** The task that a referral is about. */
export const subjectOf = ({ kind, task }: Message): string | undefined => (kind === 'blocker' ? task : undefined);
const rowOf = ({ files }: View, id: string): Blocker | undefined =>
  readRecords(files, BLOCKERS).find((row) => row.task === id);

function putRow(tx: Transaction, id: string, row: Blocker | null): void {
  const others = readRecords(tx.files, BLOCKERS).filter(({ task }) => task !== id);
  writeRecords(tx.files, BLOCKERS, row === null ? others : [...others, row]);
}

function withdraw(tx: Transaction, id: string): void {
  const { manager } = tx.team.settings;
  const stale = unreadMessages(tx, manager).filter((message) => subjectOf(message) === id);
  markRead(tx, manager, stale);
}

/** A reason that was not referred to the manager is the owner's own, or a cap's. */
export function isOwnersBlock(view: View, task: Task): boolean {
  if (task.status !== 'blocked') return false;
  const holder = whoHas(view, task);
  return holder === null ? task.blockedReason !== null || task.dependsOn.length === 0 : holder === 'owner';
}

export function keepOffOwnersBlock(view: View, actor: Actor, task: Task): void {
  if (actor.kind === 'agent' && isOwnersBlock(view, task))
    throw new Refusal(`${task.id} is blocked until the owner frees it`, [], 'forbidden');
}

export function recordBlock(tx: Transaction, task: Task, holder: Blocker['with'], now: number): void {
  const freed = rowOf(tx, task.id)?.freed ?? 0;
  putRow(tx, task.id, { task: task.id, block: blockOf(task), since: timestamp(now), with: holder, freed });
}

/** Counts an agent's unblock. The owner's wipes the count. */
export function recordFreed(tx: Transaction, actor: Actor, id: string, now: number): void {
  const freed = (rowOf(tx, id)?.freed ?? 0) + 1;
  putRow(tx, id, actor.kind === 'owner' ? null : { task: id, block: '', since: timestamp(now), with: 'both', freed });
  withdraw(tx, id);
}

/** False if the manager has freed this task too often to be asked again, or cannot be written to. */
export function referToManager(
  tx: Transaction,
  task: Task,
  { text, holder, now }: { text: string; holder: 'manager' | 'both'; now: number },
): boolean {
  if ((rowOf(tx, task.id)?.freed ?? 0) >= MOST_FREED || !isInboxUsable(tx, tx.team.settings.manager)) return false;
  withdraw(tx, task.id);
  recordBlock(tx, task, holder, now);
  const about = `Blocked: ${task.id} (${task.agent}) ${oneLine(task.title, 100)}`;
  sendMessage(tx, tx.team.settings.manager, {
    from: 'crewtab',
    kind: 'blocker',
    task: task.id,
    text: `${about}\n${text}`,
    now,
  });
  return true;
}

function describeBlock({ board }: View, task: Task): string {
  const unmet = unmetDependencies(task, board.statusOf).slice(0, 10);
  const waits = unmet.map((id) => `${id} (${board.byId.get(id)?.agent}, ${board.statusOf(id)})`).join(', ');
  return task.blockedReason ?? `It has waited since ${task.blockedAt ?? task.createdAt} on ${waits}`;
}

export function passToOwner(tx: Transaction, task: Task, help: string, now: number): void {
  recordBlock(tx, task, 'both', now);
  tx.notify(escalationNotice(task, describeBlock(tx, task), help));
}

/** Refers long waits to the manager, takes back what has ended, and passes on what the manager has left. */
export async function followBlockers(tx: Transaction, state: TeamState): Promise<void> {
  const { now, settings } = state;
  const { manager } = settings;
  const unread = new Set(unreadMessages(tx, manager).map(subjectOf));
  const current = new Set<string>();
  const overdue = overdueWaits(state);
  let inHand = 0;
  for (const row of readRecords(tx.files, BLOCKERS)) {
    if (tx.board.faulty.has(row.task) || tx.board.statusOf(row.task) === null) continue;
    const task = tx.board.byId.get(row.task);
    if (task === undefined || isFinished(task)) putRow(tx, row.task, null);
    if (task === undefined || !isCurrent(row, task)) continue;
    if (current.has(task.id) || row.with !== whoHas(tx, task)) continue;
    current.add(task.id);
    if (task.blockedReason === null && row.with === 'manager') inHand++;
    // A wait that the owner set is not the manager's to end. The row's new date shows that they were told.
    const limit = Date.parse(task.blockedAt ?? row.since) + settings.limits.blocked_time;
    if (row.with === 'owner' && overdue.includes(task) && Date.parse(row.since) < limit) {
      recordBlock(tx, task, 'owner', now);
      tx.notify(escalationNotice(task, describeBlock(tx, task), `see crewtab show ${task.id}`));
    }
    if (row.with === 'manager' && isPastManager(task, row, !unread.has(task.id), state))
      passToOwner(tx, task, `${manager} has not settled it: see crewtab show ${task.id}`, now);
  }
  for (const id of unread) if (id && !current.has(id) && !tx.board.faulty.has(id)) withdraw(tx, id);
  const untold = overdue.filter(({ id }) => !current.has(id));
  for (const task of untold.sort((a, b) => a.priority - b.priority).slice(0, Math.max(0, MOST_WAITS - inHand))) {
    if (!referToManager(tx, task, { text: describeBlock(tx, task), holder: 'manager', now }))
      passToOwner(tx, task, `see crewtab show ${task.id}`, now);
  }
  await tx.commit({ actor: crewtabFor('crewtab'), what: 'blockers followed up' });
}
