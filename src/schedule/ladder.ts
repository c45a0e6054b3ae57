// `models.work` as a ladder: a task's work begins on the first model, and climbs one at each setback.
import { isGoal } from '../task/goal.ts';
import type { Task, TaskChanges } from '../task/task.ts';
import type { Settings } from '../team/settings.ts';

const ladderOf = ({ models }: Settings): string[] => [models.work].flat();

/** The model of the task's next session. Reviews and plans get the last. */
export function modelFor(task: Task | null, settings: Settings): string {
  const ladder = ladderOf(settings);
  const isWork = task !== null && task.status !== 'in-review' && !isGoal(task);
  return (isWork ? ladder[task.ladderStep] : undefined) ?? ladder.at(-1) ?? '';
}

/** For a task whose work came back, or whose work session made no progress. */
export function climb(task: Task, settings: Settings): TaskChanges {
  const hasRoom = !isGoal(task) && task.ladderStep + 1 < ladderOf(settings).length;
  return hasRoom ? { ladderStep: task.ladderStep + 1 } : {};
}
