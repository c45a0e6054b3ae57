// A merge of a queue that a team is at work on: what is in doubt is blocked and told once, and no session is stopped.
import { Refusal } from '../../../task/problem.ts';
import { isFinished, type Task } from '../../../task/task.ts';
import { assembleQueue } from '../read/parse-queue.ts';
import type { BlockCache, QueuePlace } from '../read/parsed-queue.ts';
import { joinQueue, splitQueue } from '../read/split-queue.ts';
import { addComment, updateTask } from '../write/update-task.ts';
import { withoutId } from './merge-pairs.ts';
import { mergeQueues, type QueueVersions } from './merge-queues.ts';

/** What the rest of the team's state says about a queue. */
export interface Surroundings {
  place: QueuePlace;
  cache: BlockCache;
  now: string;
  /** The tasks that a session holds. */
  running: Set<string>;
  /** Whether another queue or an archive has this task. */
  isElsewhere(task: Task): boolean;
  /** Whether a task that the save lacks was put into another file. */
  wasMoved(task: Task): boolean;
  /** Whether an agent has worked on the task in a project. */
  hasWork(id: string): boolean;
}

export interface Outcome {
  text: string;
  /** What the owner should hear, a line each. */
  told: string[];
}

export function tasksIn(text: string, { place, cache }: Pick<Surroundings, 'place' | 'cache'>): Map<string, Task> {
  return new Map(assembleQueue(splitQueue(text, cache).parts, place).tasks.map((task) => [task.id, task]));
}

/** Only so that the same thing is not said twice. */
function carries({ blockedReason, comments }: Task, reason: string): boolean {
  return Boolean(blockedReason?.includes(reason)) || comments.some(({ text }) => text.includes(reason));
}

/** A task with an error cannot be changed or moved, and does not run either. */
export function unlessRefused(text: string, change: () => string): string {
  try {
    return change();
  } catch (error) {
    if (error instanceof Refusal) return text;
    throw error;
  }
}

/** A task that a session holds gets a comment in place of the block. */
export function castDoubt(outcome: Outcome, doubts: Map<string, string>, around: Surroundings, blocks = true): Outcome {
  if (doubts.size === 0) return outcome;
  const { cache, now, running } = around;
  const tasks = tasksIn(outcome.text, around);
  let { text } = outcome;
  const told = [...outcome.told];
  for (const [id, reason] of doubts) {
    const task = tasks.get(id);
    if (task === undefined || carries(task, reason)) continue;
    const blockedReason = [task.blockedReason, reason].filter(Boolean).join('\n');
    const goesOn = !blocks || running.has(id) || isFinished(task);
    text = unlessRefused(text, () =>
      goesOn
        ? addComment(text, id, { at: now, by: 'crewtab', text: reason }, cache)
        : updateTask(text, id, { status: 'blocked', blockedReason }, cache),
    );
    told.push(`${id} ${goesOn ? `is still ${task.status}` : 'is blocked'}: ${reason}`);
  }
  return { text, told };
}

/** Says why a task is not as it was saved, where it may go on all the same. */
export function remark(outcome: Outcome, remarks: Map<string, string>, around: Surroundings): Outcome {
  return castDoubt(outcome, remarks, around, false);
}

/** So that the task itself, which lives in another file now, is not held up by a doubled ID. */
function withoutIdOf(text: string, id: string, cache: BlockCache): string {
  const { bom, parts } = splitQueue(text, cache);
  const freed = parts.map((part) => (part.block.task?.id === id ? { source: withoutId(part.source) } : part));
  return joinQueue(bom, freed);
}

export function mergeLive(versions: QueueVersions, around: Surroundings): Outcome & { restored: string[] } {
  const { cache, place, running } = around;
  const merged = mergeQueues(versions, place, cache);
  let { text } = merged;
  const told: string[] = [];
  const texts = merged.conflicts.length > 0 ? [versions.base, versions.ours, versions.theirs] : [];
  const [base, ours, theirs] = texts.map((version) => tasksIn(version, around));
  for (const { id, reason } of merged.conflicts) {
    const [was, our, their] = [base, ours, theirs].map((tasks) => tasks?.get(id));
    if (!our && their && around.isElsewhere(their)) text = withoutIdOf(text, id, cache);
    else if (our && their && running.has(id) && their.status === was?.status) {
      const { status, blockedReason } = our;
      text = unlessRefused(text, () => updateTask(text, id, { status, blockedReason }, cache));
    }
    if (!our || !carries(our, reason)) told.push(`${id}: ${reason}`);
  }
  return { text, told, restored: merged.restored };
}
