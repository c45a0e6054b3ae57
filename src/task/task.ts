// task/: what a task is and how it may change. Pure, and imports no other layer.
import * as z from 'zod/mini';

export const STATUSES = ['queued', 'in-progress', 'in-review', 'blocked', 'completed', 'cancelled'] as const;
export type Status = (typeof STATUSES)[number];

export const DEFAULT_PRIORITY: number = 3;

const text = z._default(z.nullable(z.string()), null);
const time = z._default(z.nullable(z.iso.datetime({ local: true })), null);
const count = z._default(z.int().check(z.nonnegative()), 0);
const id = z.string().check(z.regex(/^TASK-(0|[1-9]\d{0,8})$/));

/** What a queue file says about a task, once each spelling has been made canonical. */
export const taskFields = z.object({
  title: z.string().check(z.minLength(1)),
  status: z._default(z.enum(STATUSES), 'queued'),
  priority: z._default(z.int().check(z.nonnegative()), DEFAULT_PRIORITY),
  description: z._default(z.string(), ''),
  criteria: z._default(z.array(z.string()), () => []),
  /** Shell commands that must pass once it is done. */
  verify: z._default(z.array(z.string()), () => []),
  /** Those that passed on the latest submission, and how each ended without it. See `verifyResults`. */
  verified: z._default(z.array(z.string()), () => []),
  /** Paths from the team's root. See `readAttachmentPath`. */
  attachments: z._default(z.array(z.string()), () => []),
  dependsOn: z._default(z.array(id), () => []),
  /** A goal is planned, and its plan's steps become tasks. */
  kind: z._default(z.nullable(z.literal('goal')), null),
  /** The goal that it is a part of. */
  partOf: z._default(z.nullable(id), null),
  /** On a goal: the tasks that its plans made, how many plans those were, and the most that it may all cost. */
  parts: z._default(z.array(id), () => []),
  plansApproved: count,
  budgetUsd: z._default(z.nullable(z.number().check(z.nonnegative())), null),
  /** On a goal whose plan has had no answer yet. */
  proposedAt: time,
  /** Until it has begun, any agent with this `role` may take it. */
  role: text,
  reviewer: text,
  project: text,
  /** Given by its first session. See `readWorkId`. */
  workId: text,
  /** Sessions spent on it. */
  attempts: count,
  /** Sessions in a row that brought no progress. */
  strikes: count,
  /** How far it has climbed the ladder of `models.work`. */
  ladderStep: count,
  createdAt: time,
  startedAt: time,
  completedAt: time,
  blockedAt: time,
  blockedReason: text,
  /** The help that would clear that reason. See `describeBlocker`. */
  blockedNeed: text,
  /** The other tasks of the dependency loop that crewtab blocked it for, in order. See `blockingLoop`. */
  loop: z._default(z.array(id), () => []),
  /** The agent in whose queue crewtab kept it, when a save by hand lacked it. See `isKeptInDoubt`. */
  keptIn: text,
  claimedBy: text,
  repeat: text,
  notBefore: time,
  nextTasks: z._default(z.array(z.string()), () => []),
  /** The task whose completion created this one. */
  parent: z._default(z.nullable(id), null),
  /** On a completed run of a series: the run that follows, the turn that it stands for, and the series' first turn. */
  nextRun: z._default(z.nullable(id), null),
  nextRunDue: time,
  seriesBegan: time,
  /** The check that fails on its project's own branch, if this task is the repair. */
  mends: text,
  /** The merged task that this one undoes. Its description is the reason. */
  reverts: z._default(z.nullable(id), null),
  /** The author's account of the work, from `done`. */
  summary: text,
  /** What the author could not verify in its latest submission, and what it noticed in any. */
  unverified: z._default(z.array(z.string()), () => []),
  noticed: z._default(z.array(z.string()), () => []),
  /** The submitted commit that passed the checks. A tier and an approval hold for this commit only. */
  commit: text,
  tier: z._default(z.nullable(z.literal([1, 2, 3])), null),
  approvedBy: text,
  /** Why the last submission came back, in one line. */
  returned: text,
  rejections: count,
  /** Why submitted work is not merged yet. */
  waiting: text,
  pullRequest: text,
  /** The address of the issue that it came from. */
  source: text,
  /** See task/github-seen.ts. */
  githubSeen: text,
});

export type TaskFields = z.infer<typeof taskFields>;
export type TaskChanges = Partial<TaskFields>;
export type NewTask = TaskChanges & { title: string };

export interface Comment {
  at: string | null;
  by: string | null;
  text: string;
}

export interface Task extends TaskFields {
  id: string;
  agent: string;
  comments: Comment[];
  /** All else that the user wrote under the heading (prose, unknown fields, code blocks), as markdown. */
  notes: string;
  /** The file that holds it, from the team's root, and the line of its heading. */
  path: string;
  line: number;
}

export function isFinished(task: { status: Status }): boolean {
  return task.status === 'completed' || task.status === 'cancelled';
}

export function openRevertOf(id: string, tasks: Task[]): Task | undefined {
  return tasks.find((other) => other.reverts === id && !isFinished(other));
}

/** It may have been cut, to be pasted into another queue. A copy that was pasted there is not in doubt. */
export function isKeptInDoubt({ keptIn, agent }: Task): boolean {
  return keptIn === agent;
}

/** Null with no reason: a need that outlived its reason, as after an edit by hand, means nothing. */
export function describeBlocker({ blockedReason, blockedNeed }: Task): string | null {
  return blockedReason !== null && blockedNeed !== null ? `${blockedReason} — Needs: ${blockedNeed}` : blockedReason;
}

export function taskId(number: number): string {
  return `TASK-${number}`;
}

export function taskNumber(id: string): number {
  return Number(id.slice('TASK-'.length));
}

/** `Task 1`, `task-1` and `TASK-001` are one ID. */
export function readTaskId(spelling: string): string | null {
  const digits = /^task[\s_#-]*0*(\d{1,9})$/i.exec(spelling.trim())?.[1];
  return digits === undefined ? null : taskId(Number(digits));
}
