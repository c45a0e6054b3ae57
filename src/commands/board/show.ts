import * as z from 'zod/mini';
import { describeGoal, type GoalDetail } from '../../rules/goals/describe-goal.ts';
import { sessionsOn } from '../../rules/sessions/on-task.ts';
import { reviewerFor } from '../../rules/tasks/move.ts';
import { checkpointPath, feedbackPath, planPath } from '../../store/files/layout.ts';
import { readTaskFile } from '../../store/git/archived-files.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import { isAlive, type Session } from '../../store/local/sessions.ts';
import { anyTask, openView, type View } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

interface Whereabouts {
  /** In its project's repository, while it has one. */
  branch: string | null;
  /** The commit that it was merged as. */
  merged: string | null;
  /** What it changes in its project or, with none, what is in its folder. */
  files: string[];
}

export interface TaskDetail extends Task, Whereabouts {
  /** Who would review it now: the named reviewer, or the one that the settings give. */
  reviewedBy: string | null;
  /** Names its text as it is now, for `approve`. */
  textHash: string;
  checkpoint: string | null;
  feedback: string | null;
  session: Session | null;
  /** Null unless it is a goal. */
  goal: GoalDetail | null;
}

const NO_WORK: Whereabouts = { branch: null, merged: null, files: [] };

/** The task itself can be read while its project is out of reach. */
async function whereabouts({ team }: View, task: Task): Promise<Whereabouts> {
  if (task.status === 'queued' && task.startedAt === null && task.workId === null && task.returned === null)
    return NO_WORK;
  const { filesOf, workOf } = await import('./work-of.ts');
  try {
    const work = await workOf(team, task);
    return { branch: work.branch, merged: work.merged, files: await filesOf(work) };
  } catch (error) {
    if (error instanceof Refusal) return NO_WORK;
    throw error;
  }
}

export const show = command({
  name: 'show',
  summary: 'Show a task with its branch, files, checkpoint and review, or a goal with its plan and parts',
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run({ root, now }, { id }): Promise<TaskDetail> {
    const view = await openView(root);
    const task = await anyTask(view, id);
    return {
      ...task,
      ...(await whereabouts(view, task)),
      reviewedBy: reviewerFor(view, task),
      textHash: textHashOf(task, view.files.read(planPath(id))),
      goal: isGoal(task) ? await describeGoal(view, task, now()) : null,
      checkpoint: await readTaskFile(view.files, id, checkpointPath),
      feedback: await readTaskFile(view.files, id, feedbackPath),
      session: sessionsOn(root, id).find((session) => isAlive(root, session)) ?? null,
    };
  },
});
