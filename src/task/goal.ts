// A goal is a task that is planned in place of being worked on. An approved plan's steps become its parts.
import type { StatusOf } from './dependencies.ts';
import { type Comment, isFinished, type Task } from './task.ts';

export const MOST_STEPS: number = 50;
export const LONGEST_PLAN: number = 500_000;
/** With the rest of the prompt, this still fits a context of 200,000 tokens. */
export const LARGEST_DOCUMENT: number = 512 * 1024;

export const isGoal = ({ kind }: Pick<Task, 'kind'>): boolean => kind === 'goal';

/** Its plan waits for the owner. */
export function awaitsApproval(task: Task): boolean {
  return isGoal(task) && task.status === 'in-review';
}

export function goalOf({ partOf }: Task, tasks: Task[]): Task | undefined {
  return partOf === null ? undefined : tasks.find((task) => task.id === partOf && isGoal(task));
}

/** What a part gives rise to is a part too, so that the goal's budget and its cancellation cover it. */
export function inheritedGoal(origin: Task, tasks: Task[]): string | null {
  const goal = goalOf(origin, tasks);
  return goal === undefined || goal.status === 'completed' ? null : goal.id;
}

export const isBudgeted = (id: string | null, tasks: Task[]): boolean =>
  tasks.some((task) => task.id === id && isGoal(task) && task.budgetUsd !== null);

export interface CommentOn extends Comment {
  /** `TASK-7`, or `its goal TASK-1`. */
  on: string;
}

/** What is said of a goal is said of each of its parts. */
export function commentsFor(task: Task, tasks: Task[]): CommentOn[] {
  const goal = goalOf(task, tasks);
  const ofGoal = goal && goal.id !== task.id ? goal.comments.map((one) => ({ ...one, on: `its goal ${goal.id}` })) : [];
  return [...task.comments.map((one) => ({ ...one, on: task.id })), ...ofGoal];
}

/** Those that its plans made, which may be archived, and any other whose `Part Of` names it. */
export function partsOf(goal: Task, tasks: Task[]): string[] {
  const typed = tasks.filter(({ id, partOf }) => partOf === goal.id && id !== goal.id).map(({ id }) => id);
  return [...new Set([...goal.parts, ...typed])];
}

/** The parts that it waits for. Until its first plan is approved, they wait for it. One that cannot be read is open. */
export function openParts(goal: Task, { tasks, statusOf }: { tasks: Task[]; statusOf: StatusOf }): string[] {
  if (goal.plansApproved === 0) return [];
  return partsOf(goal, tasks).filter((id) => !isFinished({ status: statusOf(id) ?? 'queued' }));
}

export interface Progress {
  completed: number;
  /** Without the cancelled ones. */
  parts: number;
}

export function progressOf(goal: Task, { tasks, statusOf }: { tasks: Task[]; statusOf: StatusOf }): Progress {
  const statuses = partsOf(goal, tasks).map(statusOf);
  return {
    completed: statuses.filter((status) => status === 'completed').length,
    parts: statuses.filter((status) => status !== 'cancelled').length,
  };
}
