import {
  assigneeFor,
  chainEntries,
  declared,
  fillIn,
  isCreated,
  markCreated,
  readNextTask,
} from '../../schedule/chains.ts';
import { turnFrom } from '../../schedule/recurrence/series.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { wasOpen } from '../../store/history/was-open.ts';
import { anyTask, liveTask, type View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { inheritedGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { isolated } from '../isolate.ts';
import type { Runtime } from '../runtime.ts';
import { createTask } from './create.ts';
import { escalate } from './move.ts';
import { createNextRun, owesNextRun } from './next-run.ts';

/** The task that this one was chained to. Null for any other, and for the next run of a series. */
export async function chainedTo(view: View, { id, parent }: Task): Promise<Task | null> {
  if (parent === null || view.board.statusOf(parent) === null) return null;
  const task = await anyTask(view, parent);
  return task.nextRun === id ? null : task;
}

/** The entries that led to this task. None is used twice in one line of descent, so every chain ends. */
async function entriesBehind(tx: Transaction, task: Task): Promise<string[]> {
  const line: Task[] = [task];
  const entries: string[] = [];
  for (const child of line) {
    const id = child.parent;
    if (id === null || line.some((seen) => seen.id === id) || tx.board.statusOf(id) === null) break;
    const parent = await anyTask(tx, id);
    // Each run of a series starts a line of its own.
    if (turnFrom(parent, child) !== null) break;
    entries.push(...parent.nextTasks.filter((entry) => entry === markCreated(declared(entry), child.id)).map(declared));
    line.push(parent);
  }
  return entries;
}

/** Null while the queue that it belongs in cannot be written. One that names nobody is escalated. */
async function createFollowUp(tx: Transaction, parent: Task, entry: string, now: number): Promise<Task | null> {
  const next = readNextTask(entry);
  const assignee = next ? assigneeFor(next.target, parent, tx.team, tx.board.tasks) : undefined;
  const agent = assignee ?? tx.team.settings.manager;
  if (tx.board.unreadable.has(agent)) return null;
  const fields = {
    title: oneLine(fillIn(next && assignee ? next.title : entry, parent), 500),
    description: fillIn(next?.description || 'It follows {{parent_task_id}}: {{parent_title}}', parent),
    priority: parent.priority,
    // A goal may have none.
    project: parent.project ?? (Object.keys(tx.team.settings.projects).length > 1 ? 'none' : null),
    parent: parent.id,
    partOf: inheritedGoal(parent, tx.board.tasks),
    // This puts the parent's summary and output into the follow-up's prompt.
    dependsOn: [parent.id],
  };
  const task = await createTask(tx, agent, fields, now);
  if (assignee !== undefined) return task;
  const reason = `${parent.id}'s follow-up "${oneLine(entry, 200)}" names no agent or role, as in "${agent}: Title"`;
  const help = `crewtab assign ${task.id} AGENT, then crewtab unblock ${task.id}`;
  return escalate(tx, crewtabFor(agent), task, { reason, help, now });
}

interface Owed {
  withChains: boolean;
  repeats: boolean;
  now: number;
}

async function createNextTasks(tx: Transaction, parent: Task, { withChains, now }: Owed): Promise<string[]> {
  const chained = withChains ? chainEntries(parent.agent, tx.team) : [];
  const used = [...parent.nextTasks.map(declared), ...(chained.length > 0 ? await entriesBehind(tx, parent) : [])];
  const nextTasks = [...parent.nextTasks, ...chained.filter((entry) => !used.includes(entry))];
  if (nextTasks.every(isCreated)) return [];
  const ids: string[] = [];
  for (const [at, entry] of nextTasks.entries()) {
    const task = isCreated(entry) ? null : await createFollowUp(tx, parent, entry, now);
    if (task === null) continue;
    ids.push(task.id);
    nextTasks[at] = markCreated(entry, task.id);
  }
  await tx.update(parent.id, { nextTasks });
  return ids;
}

/** Creates what a completed task still owes, and writes each new ID beside its entry. Returns those IDs. */
export async function createFollowUps(tx: Transaction, parent: Task, owed: Owed): Promise<string[]> {
  // The next run is copied first, before the settings' chains are written among the task's own entries.
  const run = owed.repeats && owesNextRun(tx, parent) ? await createNextRun(tx, parent, owed.now) : null;
  return [...(run === null ? [] : [run]), ...(await createNextTasks(tx, liveTask(tx, parent.id), owed))];
}

export function noNextRun({ id, repeat, path }: Task): string {
  return `${id} has no next run until its Repeat "${oneLine(repeat ?? '', 80)}" is mended in ${path}, as in "daily"`;
}

/**
 * For tasks that were completed in the file, and follow-ups whose queue could not be written at the time. Returns the
 * tasks that still owe something.
 */
export async function followUpTypedCompletions(runtime: Runtime, tx: Transaction): Promise<Set<string>> {
  const owing = new Set<string>();
  for (const task of tx.board.tasks) {
    const { id, agent, status, startedAt, completedAt } = task;
    if (status !== 'completed' || tx.board.faulty.has(id)) continue;
    // crewtab dates its own completions, and work that nobody began needs no chain.
    const withChains = completedAt === null && startedAt !== null;
    const made = await isolated(runtime, tx, `The follow-ups of ${id} were not created yet`, async () => {
      const repeats = owesNextRun(tx, task) && (await wasOpen(runtime.root, task));
      const ids = await createFollowUps(tx, liveTask(tx, id), { withChains, repeats, now: runtime.now() });
      const stuck = repeats && owesNextRun(tx, liveTask(tx, id));
      if (stuck) runtime.warn(noNextRun(task));
      if (stuck || !liveTask(tx, id).nextTasks.every(isCreated)) owing.add(id);
      if (ids.length > 0) await tx.commit({ actor: crewtabFor(agent), task: id, what: `adds ${listIds(ids)}` });
    });
    if (!made) owing.add(id);
  }
  return owing;
}
