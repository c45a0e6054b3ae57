import { isFinished, type Status, type Task } from './task.ts';

/** The status of any task, archived ones too. Null if it is unknown or cannot be read. */
export type StatusOf = (id: string) => Status | null;

export function unmetDependencies(task: Pick<Task, 'dependsOn'>, statusOf: StatusOf): string[] {
  return task.dependsOn.filter((id) => statusOf(id) !== 'completed');
}

/** It has dependencies, all are met, and nothing else holds it. */
export function isReleased(task: Task, statusOf: StatusOf): boolean {
  const waiting = task.status === 'queued' || (task.status === 'blocked' && task.blockedReason === null);
  return waiting && task.dependsOn.length > 0 && unmetDependencies(task, statusOf).length === 0;
}

type Waiter = Pick<Task, 'id' | 'status' | 'dependsOn' | 'parts'> & Partial<Pick<Task, 'kind' | 'partOf'>>;

/** A goal waits on its parts too. */
const awaited = (task: Waiter | undefined): string[] => (task ? [...task.dependsOn, ...task.parts] : []);

/** A goal among them also lists the parts that no plan made. */
function openTasks<Kind extends Waiter>(tasks: Kind[]): Map<string, Kind> {
  const open = new Map(tasks.filter((task) => !isFinished(task)).map((task) => [task.id, task]));
  for (const { id, partOf } of open.values()) {
    const goal = partOf && partOf !== id ? open.get(partOf) : undefined;
    if (goal?.kind === 'goal' && !goal.parts.includes(id)) open.set(goal.id, { ...goal, parts: [...goal.parts, id] });
  }
  return open;
}

/** The shortest loop that `id` waiting on `dependsOn` would be in, as `[id, ..., id]`. */
export function loopThrough(id: string, dependsOn: string[], tasks: Task[]): string[] | null {
  const open = openTasks(tasks);
  const reachedFrom = new Map(dependsOn.map((next) => [next, id]));
  for (const at of reachedFrom.keys()) {
    if (at === id) {
      const loop = [id];
      for (let step = reachedFrom.get(id); step !== undefined && step !== id; step = reachedFrom.get(step)) {
        loop.unshift(step);
      }
      return [id, ...loop];
    }
    for (const next of awaited(open.get(at))) if (!reachedFrom.has(next)) reachedFrom.set(next, at);
  }
  return null;
}

export const loopReason = (id: string, through: string[]): string =>
  `Dependency loop: ${[id, ...through, id].join(' → ')}`;

/** The other tasks of the loop that is this task's only blocker. Whoever rewords the reason makes the block their own. */
export function blockingLoop({ id, status, loop, blockedReason }: Task): string[] | null {
  const through = loop.filter((other) => other !== id);
  return status === 'blocked' && loop.length > 0 && blockedReason === loopReason(id, through) ? loop : null;
}

/** Loops among open tasks, each as `[a, b, a]`. Every tangle gives at least one. */
export function findLoops(tasks: Waiter[]): string[][] {
  const open = openTasks(tasks);
  const finished = new Set<string>();
  const loops: string[][] = [];
  for (const start of open.values()) {
    if (start.dependsOn.length === 0 || finished.has(start.id)) continue;
    // An explicit stack, because a chain can be thousands of tasks long.
    const path = [{ id: start.id, rest: awaited(start) }];
    const depth = new Map([[start.id, 0]]);
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const next = top.rest.shift();
      if (next === undefined) {
        finished.add(top.id);
        depth.delete(top.id);
        path.pop();
      } else if (depth.has(next)) {
        const ring = path.slice(depth.get(next)).map((step) => step.id);
        // It begins at a link that can be dropped, which a goal's to its part is not.
        const first = ring.findIndex((id, at) => open.get(id)?.dependsOn.includes(ring[at + 1] ?? next));
        loops.push(first < 0 ? [...ring, next] : [...ring.slice(first), ...ring.slice(0, first + 1)]);
      } else if (!finished.has(next)) {
        depth.set(next, path.length);
        path.push({ id: next, rest: awaited(open.get(next)) });
      }
    }
  }
  return loops;
}

/** Each open task's priority, raised to that of the most urgent task that waits on it. */
export function inheritedPriorities(tasks: Task[]): Map<string, number> {
  const open = openTasks(tasks);
  const priorities = new Map<string, number>();
  for (const source of [...open.values()].sort((a, b) => a.priority - b.priority)) {
    const reached = [source];
    for (const task of reached) {
      if (priorities.has(task.id)) continue;
      priorities.set(task.id, source.priority);
      reached.push(...awaited(task).flatMap((id) => open.get(id) ?? []));
    }
  }
  return priorities;
}
