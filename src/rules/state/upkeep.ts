import type { TeamState } from '../../schedule/team-state.ts';
import { type Chore, planUpkeep, untangled } from '../../schedule/upkeep.ts';
import { CannotCommit } from '../../store/git/commit.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { anyTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine, unblockNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { approvePlan } from '../goals/approve-plan.ts';
import { isolated } from '../isolate.ts';
import { followBlockers, whoHas } from '../messages/blockers.ts';
import { closePolls } from '../messages/polls.ts';
import type { Runtime } from '../runtime.ts';
import { stopSessionsOn } from '../sessions/on-task.ts';
import { blockStranded, cancelAll } from '../tasks/cancel.ts';
import { escalate, release } from '../tasks/move.ts';
import { mendDatesAhead } from './clock.ts';
import { teamState } from './team-state.ts';

/** The tasks that wait on a cancelled one, by that one. */
export function strandedIn(chores: Chore[]): Map<string, Task[]> {
  const groups = new Map<string, Task[]>();
  for (const chore of chores) {
    if (chore.kind === 'strand') groups.set(chore.cancelled, [...(groups.get(chore.cancelled) ?? []), chore.task]);
  }
  return groups;
}

async function strand(tx: Transaction, tasks: Task[], cancelled: string, now: number): Promise<void> {
  await blockStranded(tx, tasks, cancelled, now);
  const [first, second] = tasks;
  const body = `It waits on ${cancelled}, which was cancelled`;
  if (first && !second) await tx.commit({ actor: crewtabFor(first.agent), task: first.id, what: 'blocked', body });
  else await tx.commit({ actor: crewtabFor('crewtab'), what: `${listIds(tasks.map(({ id }) => id))}: blocked`, body });
}

/** A plan that has gone bad since it was proposed is the owner's to mend. */
async function approveUnread(tx: Transaction, goal: Task, now: number): Promise<void> {
  const actor = crewtabFor(goal.agent);
  try {
    await approvePlan(tx, goal, { actor, now });
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof CannotCommit) throw error;
    await tx.discard();
    const reason = `Its plan cannot be carried out: ${oneLine(error.message, 1000)}`;
    await escalate(tx, actor, goal, { reason, help: `mend that, then crewtab unblock ${goal.id}`, now });
    await tx.commit({ actor, task: goal.id, what: 'blocked', body: reason });
  }
}

async function carryOut(tx: Transaction, chore: Exclude<Chore, { kind: 'strand' }>, now: number): Promise<void> {
  const { task } = chore;
  const actor = crewtabFor(task.agent);
  if (chore.kind === 'approve') return approveUnread(tx, task, now);
  if (chore.kind === 'cancel-parts') {
    const ids = chore.parts.map(({ id }) => id);
    await cancelAll(tx, actor, chore.parts, now);
    await tx.commit({ actor, task: task.id, what: `its parts ${listIds(ids)} cancelled` });
    for (const id of ids) stopSessionsOn(tx.team.root, id, `${task.id} was cancelled`);
    return;
  }
  if (chore.kind === 'escalate') {
    const text = oneLine(chore.reason, 2000);
    const forManager = chore.tangled && whoHas(tx, task) !== 'owner';
    await escalate(tx, actor, task, { ...chore, now, refer: forManager ? { holder: 'manager', text } : null });
    await tx.commit({ actor, task: task.id, what: 'blocked', body: chore.reason });
    return;
  }
  const dependencies = await Promise.all(task.dependsOn.map((id) => anyTask(tx, id)));
  // One that was completed by hand has no date, and is the one that has just happened.
  const last = dependencies.reduce((a, b) => ((b.completedAt ?? '9') >= (a.completedAt ?? '9') ? b : a));
  const released = await release(tx, actor, task);
  tx.notify(unblockNotice(task, last));
  await tx.commit({ actor, task: task.id, what: released.status, after: `, ${last.id} completed` });
}

async function clearLoop(tx: Transaction, task: Task): Promise<void> {
  const actor = crewtabFor(task.agent);
  // With dependencies left, it is released like any task that waits.
  await (task.dependsOn.length > 0 ? tx.update(task.id, { blockedReason: null, loop: [] }) : release(tx, actor, task));
  await tx.commit({ actor, task: task.id, what: 'out of its loop' });
}

/** Does what follows from the state with no judgment. With nothing to do, it commits nothing. */
export async function keepUp(runtime: Runtime, tx: Transaction): Promise<void> {
  const now = runtime.now();
  let state = teamState(tx, now);
  if (await mendDatesAhead(runtime, tx, state)) state = teamState(tx, now);
  const current = (): TeamState => {
    if (state.tasks !== tx.board.tasks) state = teamState(tx, now);
    return state;
  };
  for (const task of untangled(state)) {
    await isolated(runtime, tx, `${task.id} was left as it is`, () => clearLoop(tx, task));
  }
  const chores = planUpkeep(current());
  for (const chore of chores) {
    if (chore.kind === 'strand') continue;
    await isolated(runtime, tx, `${chore.task.id} was left as it is`, () => carryOut(tx, chore, now));
  }
  for (const [cancelled, tasks] of strandedIn(chores)) {
    await isolated(runtime, tx, `What waits on ${cancelled} was left as it is`, () =>
      strand(tx, tasks, cancelled, now),
    );
  }
  await followBlockers(tx, current());
  await closePolls(tx, now);
}
