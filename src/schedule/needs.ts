import { blockingLoop, findLoops } from '../task/dependencies.ts';
import { awaitsApproval } from '../task/goal.ts';
import { type Asked, approveCommand } from '../task/notices.ts';
import { awaitsReview, type ReviewPolicy, reviewerOf } from '../task/review-policy.ts';
import { describeBlocker, type Task } from '../task/task.ts';
import { describePause, type Pause } from './pauses.ts';

/** Something that waits for the owner. */
export interface Need {
  kind: 'question' | 'rule' | 'escalation' | 'review' | 'merge' | 'pause' | 'alert';
  task: string | null;
  text: string;
  /** What to type. */
  action: string;
  /** The ID that `answer` takes. */
  question?: string;
}

export function pauseNeed(pause: Pause): Need {
  const action = pause.scope === 'agent' ? `crewtab resume ${pause.name}` : 'crewtab resume';
  return { kind: 'pause', task: null, text: describePause(pause), action };
}

export function questionNeed({ id, from, kind, task, text }: Asked): Need {
  const said = `${from} ${kind === 'note' ? 'says' : 'asks'}: ${text}`;
  return { kind: 'question', question: id, task: task ?? null, text: said, action: `crewtab answer ${id} TEXT` };
}

export function proposalNeed({ number, by, rule }: { number: number; by: string; rule: string }): Need {
  const action = `crewtab rule adopt ${number} (or decline)`;
  return { kind: 'rule', task: null, text: `${by} proposes a rule: ${rule}`, action };
}

/** The dependency to drop. Unblocked with them all, the task would only be found in its loop again. */
export function wayOutOfLoop(task: Task): string | undefined {
  const next = blockingLoop(task)?.[0];
  return task.dependsOn.find((id) => id === next);
}

/** Loops that were typed, and that no heartbeat has blocked a task for yet. */
export function loopNeeds(tasks: Task[]): Need[] {
  const told = new Set(tasks.filter((task) => task.blockedReason !== null && task.loop.length > 0).map(({ id }) => id));
  return findLoops(tasks)
    .filter((loop) => !loop.some((id) => told.has(id)))
    .map((loop) => ({
      kind: 'escalation',
      task: loop[0] ?? null,
      text: `These wait on each other, so none can start: ${loop.join(' → ')}`,
      action: `crewtab unblock ${loop[0]} --without ${loop[1]}`,
    }));
}

/** Each action is one that the task would take as it stands. `isSpent`: it is a goal with no budget left. */
export function taskNeeds(task: Task, policy: ReviewPolicy | null, isSpent: boolean): Need[] {
  const { id } = task;
  const need = (kind: Need['kind'], text: string, action: string): Need[] => [
    { kind, task: id, text: `${id} (${task.agent}) ${text}`, action },
  ];
  if (task.status === 'blocked' && task.blockedReason !== null) {
    const next = wayOutOfLoop(task);
    const text = `is blocked: ${describeBlocker(task)}`;
    const unblock = `crewtab unblock ${id}${next ? ` --without ${next}` : ''}`;
    return isSpent
      ? need('alert', text, `crewtab edit ${id} --budget DOLLARS, then ${unblock}`)
      : need('escalation', text, unblock);
  }
  if (awaitsApproval(task) && task.proposedAt === null)
    return need('review', `is in review with no plan: ${task.title}`, `crewtab reject ${id} --reason TEXT`);
  if (awaitsApproval(task))
    return need('review', `has a plan for you: ${task.title}`, `crewtab show ${id}, then approve (or reject)`);
  if (policy && awaitsReview(task, policy) && reviewerOf(task, policy) === 'owner') {
    const items = task.tier === 3 ? ` (tier 3: ${policy.checklist.join(', ')})` : '';
    return need('review', `waits for your review: ${task.title}${items}`, `${approveCommand(task)} (or reject)`);
  }
  return task.status === 'in-review' && task.waiting !== null
    ? need('merge', `is not merged yet: ${task.waiting}`, `crewtab show ${id}`)
    : [];
}
