import type { PlanStep } from '../../format/plan/read-plan.ts';
import { planPath } from '../../store/files/layout.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { liveTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Actor } from '../../task/actor.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { Refusal, refuseProblems } from '../../task/problem.ts';
import { DEFAULT_PRIORITY, type NewTask, type Task, taskId } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { statusAfter } from '../../task/transitions.ts';
import { move, standings } from '../tasks/move.ts';
import { recordFeedback } from '../tasks/send-back.ts';
import { checkPlan } from './check-plan.ts';

function partFrom(tx: Transaction, goal: Task, step: PlanStep, ids: Map<string, string>, now: number): NewTask {
  const named = (text: string): string => text.replace(/\bSTEP-\d+\b/g, (id) => ids.get(id) ?? id);
  const { title, verify, project, reviewer } = step;
  const dependsOn = step.dependsOn.map(named);
  return {
    ...{ title, verify, project, reviewer, dependsOn, partOf: goal.id, createdAt: timestamp(now) },
    status: unmetDependencies({ dependsOn }, tx.board.statusOf).length > 0 ? 'blocked' : 'queued',
    priority: step.priority === DEFAULT_PRIORITY ? goal.priority : step.priority,
    description: named(step.description),
    criteria: step.criteria.map(named),
  };
}

export interface Approval {
  actor: Actor;
  now: number;
  note?: string;
}

/** Makes a part of each step of the plan as its file now stands. The commit that adds them uses the proposal up. */
export async function approvePlan(tx: Transaction, goal: Task, { actor, now, note = '' }: Approval): Promise<Task> {
  const { id } = goal;
  statusAfter('approve a plan of', goal, standings(tx, actor, goal));
  const text = tx.files.read(planPath(id));
  if (goal.proposedAt === null || text === null) {
    const help = [`Have it planned: crewtab reject ${id} --reason TEXT`];
    throw new Refusal(`${id} has no plan that waits for approval`, help, 'conflict');
  }
  const { steps, problems } = await checkPlan(tx, goal, text);
  if (problems.length > 0) throw refuseProblems(problems);
  const first = await tx.takeNumbers(steps.length);
  const ids = new Map(steps.map((step, at) => [step.id, taskId(first + at)]));
  const parts = [...ids.values()];
  await tx.addAll(
    steps.map((step, at) => ({
      id: taskId(first + at),
      agent: step.agent,
      fields: partFrom(tx, goal, step, ids, now),
    })),
  );
  await move(tx, actor, 'approve a plan of', goal, {
    parts: [...goal.parts, ...parts],
    plansApproved: goal.plansApproved + 1,
    ...{ proposedAt: null, attempts: 0, strikes: 0 },
  });
  const body = [note, [...ids].map(([step, part]) => `${step} is ${part}`).join(', ')].join('\n\n').trim();
  const by = actor.kind === 'owner' ? 'the owner' : '"plans: auto"';
  recordFeedback(tx, id, { headline: `Plan approved by ${by}`, detail: body, now });
  await tx.commit({ actor, task: id, what: 'plan approved', after: `, adds ${listIds(parts)}`, body });
  return liveTask(tx, id);
}

/** The next planning session gets the reason and the plan. A person's rounds need no cap. */
export async function rejectPlan(
  tx: Transaction,
  goal: Task,
  actor: Actor,
  reason: string,
  now: number,
): Promise<Task> {
  const headline = 'Plan rejected by the owner';
  const renewed = { proposedAt: null, attempts: 0, strikes: 0 };
  const changes = { ...renewed, returned: headline, rejections: goal.rejections + 1 };
  const rejected = await move(tx, actor, 'reject a plan of', goal, changes);
  recordFeedback(tx, goal.id, { headline, detail: reason, now });
  await tx.commit({ actor, task: goal.id, what: 'plan rejected', body: reason });
  return rejected;
}
