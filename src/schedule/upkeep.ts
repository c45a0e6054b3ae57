import { blockingLoop, findLoops, isReleased, loopReason, loopThrough } from '../task/dependencies.ts';
import { awaitsApproval, isGoal } from '../task/goal.ts';
import { isFinished, type Task } from '../task/task.ts';
import { budgetStop } from './goals.ts';
import { exhaustion } from './retries.ts';
import type { TeamState } from './team-state.ts';

export type Chore =
  | { kind: 'release'; task: Task }
  /** It waits on a cancelled task. */
  | { kind: 'strand'; task: Task; cancelled: string }
  /** With `plans: auto`. */
  | { kind: 'approve'; task: Task }
  /** The goal was cancelled in its file. */
  | { kind: 'cancel-parts'; task: Task; parts: Task[] }
  /** `tangled`: the cause is in its dependencies, which the manager may change. */
  | { kind: 'escalate'; task: Task; reason: string; help: string; tangled: boolean; loop: string[] };

function choreFor(task: Task, state: TeamState, loop: string[] | undefined): Chore | null {
  const escalate = (reason: string, help: string, tangled: boolean = false, through: string[] = []): Chore => ({
    kind: 'escalate',
    task,
    reason,
    help,
    tangled,
    loop: through,
  });
  const unblock = `crewtab unblock ${task.id}`;
  if (task.status === 'blocked' && task.blockedReason !== null) {
    // crewtab dates each block that it has told of, so an undated one was typed by hand.
    return task.blockedAt === null ? escalate(task.blockedReason, `clear the blocker, then ${unblock}`) : null;
  }
  if (task.status === 'blocked' && isReleased(task, state.statusOf)) return { kind: 'release', task };
  const cancelled = task.dependsOn.find((id) => state.statusOf(id) === 'cancelled');
  if (cancelled !== undefined && task.status !== 'in-review') return { kind: 'strand', task, cancelled };
  if (awaitsApproval(task))
    return state.settings.plans === 'auto' && task.proposedAt !== null ? { kind: 'approve', task } : null;
  const stop = isGoal(task) && task.status !== 'blocked' ? budgetStop(task, state) : null;
  if (stop !== null) return escalate(stop.reason, `${stop.help}, then ${unblock}`);
  if (loop !== undefined) {
    const help = `choose who proceeds, as in ${unblock} --without ${loop[1]}`;
    // A task that waits on itself loops through itself.
    return escalate(loopReason(task.id, loop.slice(1, -1)), help, true, loop.slice(1, Math.max(2, loop.length - 1)));
  }
  const used = task.status === 'blocked' || task.claimedBy !== null ? null : exhaustion(task, state.settings.limits);
  return used === null ? null : escalate(used, `read crewtab logs ${task.id}, mend or split the task, then ${unblock}`);
}

/** Tasks that are still blocked for a loop which has been broken elsewhere. */
export function untangled({ tasks, faulty, statusOf }: TeamState): Task[] {
  const isLegible = (id: string): boolean => !faulty.has(id) && statusOf(id) !== null;
  return tasks.filter((task) => {
    const through = blockingLoop(task);
    return (
      through !== null && [task.id, ...through].every(isLegible) && loopThrough(task.id, task.dependsOn, tasks) === null
    );
  });
}

/** The changes that follow from the state with no judgment. Each removes its own cause, so none is made twice. */
export function planUpkeep(state: TeamState): Chore[] {
  const open = state.tasks.filter((task) => !isFinished(task));
  const told = new Set(open.filter((task) => task.blockedReason !== null && task.loop.length > 0).map(({ id }) => id));
  const untold = findLoops(open).filter((loop) => !loop.some((id) => told.has(id)));
  const loops = new Map(untold.map((loop) => [loop[0], loop]));
  const sound = open.filter((task) => !state.faulty.has(task.id));
  const dropped = state.tasks
    .filter((task) => isGoal(task) && task.status === 'cancelled')
    .map((task) => ({ kind: 'cancel-parts', task, parts: sound.filter(({ partOf }) => partOf === task.id) }) as const)
    .filter(({ parts }) => parts.length > 0);
  const going = new Set(dropped.flatMap(({ parts }) => parts));
  const chores = sound
    .filter((task) => !going.has(task) && !state.running.some((run) => run.task === task.id))
    .flatMap((task) => choreFor(task, state, loops.get(task.id)) ?? []);
  return [...dropped, ...chores];
}
