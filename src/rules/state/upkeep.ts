import type { TeamState } from '../../schedule/team-state.ts';
import { type Chore, planUpkeep, untangled } from '../../schedule/upkeep.ts';
import { anyTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine, unblockNotice } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { isolated } from '../isolate.ts';
import { followBlockers, whoHas } from '../messages/blockers.ts';
import { closePolls } from '../messages/polls.ts';
import type { Runtime } from '../runtime.ts';
import { escalate, release } from '../tasks/move.ts';
import { mendDatesAhead } from './clock.ts';
import { teamState } from './team-state.ts';

async function carryOut(tx: Transaction, chore: Chore, now: number): Promise<void> {
  const { task } = chore;
  const actor = crewtabFor(task.agent);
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
  for (const chore of planUpkeep(current())) {
    await isolated(runtime, tx, `${chore.task.id} was left as it is`, () => carryOut(tx, chore, now));
  }
  await followBlockers(tx, current());
  await closePolls(tx, now);
}
