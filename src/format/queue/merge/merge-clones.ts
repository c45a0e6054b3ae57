// Merges the queues and archives of two clones, which have each given out IDs and moved tasks on their own.
import { createdId, declared, markCreated } from '../../../schedule/chains.ts';
import { isFinished, type Task, taskId } from '../../../task/task.ts';
import type { BlockCache } from '../read/parsed-queue.ts';
import { cutTasks, pasteTasks } from '../write/move-tasks.ts';
import { renumberTask } from '../write/number-tasks.ts';
import { updateTask } from '../write/update-task.ts';
import { doubledFollowUps } from './doubled-follow-ups.ts';
import { mergeLive, tasksIn, unlessRefused } from './merge-live.ts';
import { isTwin } from './weigh-save.ts';

/** Texts by path, of the files that either clone has changed. */
export type Side = Map<string, string>;

export interface Clones {
  base: Side;
  /** Its tasks keep their IDs, as they may have a session or a branch. */
  host: Side;
  guest: Side;
  highestId: number;
  running: Set<string>;
  now: string;
}

export function tasksOf(side: Side, cache: BlockCache): Map<string, Task> {
  return new Map([...side].flatMap(([path, text]) => [...tasksIn(text, { place: { path, agent: '' }, cache })]));
}

/** Gives tasks new IDs, and has the tasks that name them follow. */
function remap(side: Side, ids: Map<string, string>, cache: BlockCache): void {
  if (ids.size === 0) return;
  const renamed = (id: string): string => ids.get(id) ?? id;
  const renamedEntry = (entry: string): string => {
    const id = ids.get(createdId(entry) ?? '');
    return id === undefined ? entry : markCreated(declared(entry), id);
  };
  for (const [path, original] of side) {
    const tasks = [...tasksOf(new Map([[path, original]]), cache).values()];
    let text = original;
    for (const { id, line } of tasks) if (ids.has(id)) text = renumberTask(text, line, renamed(id), cache);
    for (const { id, dependsOn, parent, nextRun, nextTasks, partOf, parts } of tasks) {
      const named = [...dependsOn, parent, nextRun, partOf, ...parts, ...nextTasks.map(createdId)];
      if (!named.some((other) => ids.has(other ?? ''))) continue;
      const changes = {
        dependsOn: dependsOn.map(renamed),
        partOf: partOf && renamed(partOf),
        parts: parts.map(renamed),
        parent: parent && renamed(parent),
        nextRun: nextRun && renamed(nextRun),
        nextTasks: nextTasks.map(renamedEntry),
      };
      text = updateTask(text, renamed(id), changes, cache);
    }
    side.set(path, text);
  }
}

/** The tasks that the host renumbered at an earlier sync, which the guest has not heard of. */
function renumberedByHost(base: Map<string, Task>, host: Map<string, Task>): Map<string, string> {
  const fresh = [...host.values()].filter(({ id }) => !base.has(id));
  return new Map(
    [...base.values()].flatMap((task): [string, string][] => {
      const holder = host.get(task.id);
      if (holder && isTwin(holder, task)) return [];
      // The host may have dropped it for its own copy of the same follow-up.
      const isCopy = ({ id, parent, title, createdAt }: Task): boolean =>
        parent === task.parent &&
        title === task.title &&
        (base.get(id)?.title !== title || base.get(id)?.createdAt !== createdAt);
      const wasDropped = task.parent !== null && holder?.createdAt !== task.createdAt;
      const twin = fresh.find((other) => isTwin(other, task)) ?? (wasDropped && [...host.values()].find(isCopy));
      return twin ? [[task.id, twin.id]] : [];
    }),
  );
}

/** Puts each task into the same file on all three sides, so that a move and an edit both hold. */
function followMoves({ base, host, guest }: Clones, cache: BlockCache): void {
  const sides = [base, host, guest].map((side) => ({ side, tasks: tasksOf(side, cache) }));
  const [was, hosts, guests] = sides.map(({ tasks }) => tasks);
  for (const { side, tasks } of sides) {
    const moves = new Map<string, string[]>();
    for (const { id, path } of tasks.values()) {
      const [from, atHost, atGuest] = [was?.get(id), hosts?.get(id), guests?.get(id)];
      if (!from || !atHost || !atGuest) continue;
      const [mover, other] = atHost.path === from.path ? [atGuest, atHost] : [atHost, atGuest];
      // A task that was archived here and reopened there stays in its queue.
      const reopened = mover.path.includes('/archive/') && isFinished(from) && !isFinished(other);
      const route = `${path}\n${reopened ? other.path : mover.path}`;
      if (route !== `${path}\n${path}`) moves.set(route, [...(moves.get(route) ?? []), id]);
    }
    for (const [route, ids] of moves) {
      const [from = '', to = ''] = route.split('\n');
      const left = unlessRefused(side.get(from) ?? '', () => {
        const cut = cutTasks(side.get(from) ?? '', ids, cache);
        side.set(to, pasteTasks(side.get(to) ?? '', cut.blocks, cache));
        return cut.text;
      });
      side.set(from, left);
    }
  }
}

export interface MergedClones {
  texts: Side;
  told: string[];
  highestId: number;
  /** The guest's tasks that have another ID now. */
  renumbered: Map<string, string>;
}

export function mergeClones(clones: Clones): MergedClones {
  const cache: BlockCache = new Map();
  const { base, host, guest, running, now } = clones;
  const [was, hosts] = [tasksOf(base, cache), tasksOf(host, cache)];
  const earlier = renumberedByHost(was, hosts);
  const ids = new Map(earlier);
  const told: string[] = [];
  let { highestId } = clones;
  const doubles = doubledFollowUps(was, hosts, tasksOf(guest, cache));
  for (const { copy, kept } of doubles.filter(({ isSpare }) => isSpare)) {
    guest.set(copy.path, cutTasks(guest.get(copy.path) ?? '', [copy.id], cache).text);
    ids.set(copy.id, kept.id);
  }
  for (const task of tasksOf(guest, cache).values()) {
    const rival = was.has(task.id) ? undefined : hosts.get(task.id);
    if (rival === undefined || (isTwin(rival, task) && rival.path === task.path)) continue;
    ids.set(task.id, taskId(++highestId));
    told.push(`Two clones each added a ${task.id}. "${task.title}" is now ${taskId(highestId)}`);
  }
  for (const { copy, kept } of doubles) {
    const id = ids.get(copy.id) ?? copy.id;
    const did = copy.parent !== null ? `completed ${copy.parent}` : `approved the plan of ${copy.partOf}`;
    if (id !== kept.id) told.push(`Two clones each ${did}, and ${id} repeats ${kept.id}. Cancel one`);
  }
  remap(base, earlier, cache);
  remap(guest, ids, cache);
  followMoves(clones, cache);

  const texts: Side = new Map();
  for (const path of host.keys()) {
    const [common = '', ours = '', theirs = ''] = [base, host, guest].map((side) => side.get(path));
    if (theirs === common || theirs === ours) texts.set(path, ours);
    else if (ours === common) texts.set(path, theirs);
    else {
      const around = { place: { path, agent: '' }, cache, now, running };
      const merged = mergeLive(
        { base: common, ours, theirs },
        { ...around, isElsewhere: () => false, wasMoved: () => false, hasWork: () => false },
      );
      texts.set(path, merged.text);
      told.push(...merged.told.map((line) => `${path}: ${line}`));
    }
  }
  return { texts, told, highestId, renumbered: ids };
}
