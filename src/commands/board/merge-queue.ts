import { checksAtOnce, inLine, isCleared } from '../../schedule/merge-queue.ts';
import { projectOf, reviewPolicy, type TeamState } from '../../schedule/team-state.ts';
import { isGoal } from '../../task/goal.ts';
import { awaitsReview } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';

/** In the order in which work passes them. The tasks that are `merging` are one batch. */
const STAGES = ['submitted', 'checking', 'reviewing', 'cleared', 'merging'] as const;

export interface QueuedMerge extends Pick<Task, 'agent' | 'title' | 'waiting' | 'notBefore'> {
  task: string;
  stage: (typeof STAGES)[number];
}

export interface MergeQueue {
  project: string;
  checksAtOnce: number;
  /** The nearest to the branch first. */
  tasks: QueuedMerge[];
}

export function mergeQueues({ settings, roles, tasks, running }: TeamState): MergeQueue[] {
  const policy = reviewPolicy(settings, roles);
  const stageOf = (task: Task): QueuedMerge['stage'] => {
    const isAtGate = running.some((run) => run.mode === 'gate' && run.task === task.id);
    if (isCleared(task, policy)) return isAtGate ? 'merging' : 'cleared';
    if (awaitsReview(task, policy)) return 'reviewing';
    return isAtGate ? 'checking' : 'submitted';
  };
  const submitted = inLine(tasks.filter((task) => task.status === 'in-review' && !isGoal(task)));
  return Object.keys(settings.projects).map((project) => ({
    project,
    checksAtOnce: checksAtOnce(settings, project),
    tasks: submitted
      .filter((task) => projectOf(task, settings) === project)
      .map((task) => {
        const { id, agent, title, waiting, notBefore } = task;
        return { task: id, agent, title, stage: stageOf(task), waiting, notBefore };
      })
      .sort((a, b) => STAGES.indexOf(b.stage) - STAGES.indexOf(a.stage)),
  }));
}
