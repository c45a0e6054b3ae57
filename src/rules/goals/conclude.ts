import type { View } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { openParts } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';

/** Before a goal is called done or planned further. */
export function requirePartsFinished({ board }: View, goal: Task): void {
  const open = openParts(goal, board);
  if (open.length === 0) return;
  const help = [`Wait for them, or cancel them with it: crewtab cancel ${goal.id}`];
  throw new Refusal(`${goal.id} has parts that are not finished: ${open.join(', ')}`, help, 'conflict');
}

/** A planner cannot close a goal that the owner has seen no plan for. */
export function requireGoalMayEnd(view: View, actor: Actor, goal: Task): void {
  requirePartsFinished(view, goal);
  if (actor.kind === 'owner' || goal.plansApproved > 0) return;
  const help = ['Call propose with a plan. If it needs no work, call block with the reason, and the owner decides.'];
  throw new Refusal(`${goal.id} is a goal, and has had no plan approved`, help, 'conflict');
}
