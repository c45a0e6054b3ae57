import type { Actor } from './actor.ts';
import { Refusal } from './problem.ts';
import type { Status, Task } from './task.ts';

/** What an actor is to one task. An agent can be several at once. */
export type Standing = 'owner' | 'manager' | 'assignee' | 'reviewer' | 'crewtab';

interface Transition {
  from: Status[];
  to: Status;
  by: Standing[];
}

const OPEN: Status[] = ['queued', 'in-progress', 'in-review', 'blocked'];

const TRANSITIONS = {
  start: { from: ['queued', 'in-progress'], to: 'in-progress', by: ['owner', 'assignee', 'crewtab'] },
  submit: { from: ['queued', 'in-progress'], to: 'in-review', by: ['owner', 'assignee'] },
  override: { from: OPEN, to: 'in-review', by: ['owner'] },
  approve: { from: ['in-review'], to: 'in-review', by: ['owner', 'reviewer'] },
  return: { from: ['in-review'], to: 'queued', by: ['owner', 'reviewer', 'crewtab'] },
  'approve a plan of': { from: ['in-review'], to: 'in-progress', by: ['owner', 'crewtab'] },
  'reject a plan of': { from: ['in-review'], to: 'queued', by: ['owner'] },
  /** A goal has no work of its own to check: its planner finds that its parts have reached it. */
  conclude: { from: ['in-progress'], to: 'completed', by: ['assignee'] },
  complete: { from: ['in-review'], to: 'completed', by: ['crewtab'] },
  /** For the owner, and for a follow-up that has found fault with it. */
  reopen: { from: ['completed'], to: 'queued', by: ['owner', 'crewtab'] },
  /** Its work has been taken out of the project again. */
  revert: { from: ['completed'], to: 'blocked', by: ['crewtab'] },
  take: { from: OPEN, to: 'in-progress', by: ['owner'] },
  release: { from: OPEN, to: 'queued', by: ['owner'] },
  close: { from: OPEN, to: 'completed', by: ['owner'] },
  block: { from: OPEN, to: 'blocked', by: ['owner', 'manager', 'assignee', 'crewtab'] },
  unblock: { from: ['blocked'], to: 'queued', by: ['owner', 'manager', 'crewtab'] },
  /** Work that was blocked during its review goes back to the review, not to its author. */
  resubmit: { from: ['blocked'], to: 'in-review', by: ['owner', 'manager', 'crewtab'] },
  /** A person has merged its pull request. */
  'hand in': { from: ['queued', 'blocked'], to: 'in-review', by: ['crewtab'] },
  /** `completed`, typed into the file while a session holds the task, is only a submission. */
  intercept: { from: ['completed'], to: 'in-review', by: ['crewtab'] },
  /** The new assignee has not begun. */
  requeue: { from: ['in-progress', 'in-review'], to: 'queued', by: ['owner', 'manager'] },
  cancel: { from: OPEN, to: 'cancelled', by: ['owner', 'manager', 'crewtab'] },
} satisfies Record<string, Transition>;

export type TransitionName = keyof typeof TRANSITIONS;

export function standingsOf(actor: Actor, task: Task, manager: string, reviewer: string | null): Standing[] {
  if (actor.kind !== 'agent') return [actor.kind];
  const { name, session } = actor;
  // A session speaks for its own task only, and only in the part that it was started for.
  const plays = (mode: string): boolean => session === null || (session.mode === mode && session.task === task.id);
  const held: [Standing, boolean][] = [
    ['manager', name === manager && session?.mode !== 'review' && session?.mode !== 'plan'],
    ['assignee', name === task.agent && (plays('work') || plays('plan') || session?.mode === 'triage')],
    ['reviewer', name === reviewer && name !== task.agent && plays('review')],
  ];
  return held.filter(([, holds]) => holds).map(([standing]) => standing);
}

export function requireStanding(task: Task, verb: string, standings: Standing[], allowed: Standing[]): void {
  if (allowed.some((standing) => standings.includes(standing))) return;
  const who = allowed.filter((standing) => standing !== 'crewtab').map((standing) => `the ${standing}`);
  throw new Refusal(`You may not ${verb} ${task.id}`, [`Only ${who.join(' or ') || 'crewtab'} may.`], 'forbidden');
}

const NEXT_STEP: Record<Status, (id: string) => string> = {
  queued: (id) => `It has not been started: crewtab start ${id}`,
  'in-progress': (id) => `See where it stands: crewtab show ${id}`,
  'in-review': (id) => `It is submitted already: crewtab show ${id}`,
  blocked: (id) => `Free it first: crewtab unblock ${id}`,
  completed: (id) => `To work on it again: crewtab reopen ${id} --reason TEXT`,
  cancelled: () => 'To reopen it, set its Status to queued in the file.',
};

/** The status after the transition, or a refusal. */
export function statusAfter(name: TransitionName, task: Task, standings: Standing[]): Status {
  const { from, to, by }: Transition = TRANSITIONS[name];
  requireStanding(task, name, standings, by);
  if (from.includes(task.status)) return to;
  throw new Refusal(`Cannot ${name} ${task.id}: it is ${task.status}`, [NEXT_STEP[task.status](task.id)], 'conflict');
}
