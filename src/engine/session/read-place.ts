import { join } from 'node:path';
import { readParts } from '../../rules/goals/describe-goal.ts';
import { documentPath, planPath } from '../../store/files/layout.ts';
import type { View } from '../../store/read/view.ts';
import { goalOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';
import type { PlaceInPlan } from '../prompts/place-in-plan.ts';

/** Null unless the task is a goal's part. */
export async function placeInPlan(view: View, task: Task): Promise<PlaceInPlan | null> {
  const goal = goalOf(task, view.board.tasks);
  if (goal === undefined) return null;
  const { readPlan } = await import('../../format/plan/read-plan.ts');
  const document = documentPath(goal.id);
  return {
    goal,
    document: view.files.read(document) === null ? null : join(view.team.root, document),
    approach: readPlan(view.files.read(planPath(goal.id)) ?? '', planPath(goal.id)).approach,
    parts: await readParts(view, goal),
  };
}
