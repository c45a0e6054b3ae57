import * as z from 'zod/mini';
import { sessionsOn } from '../../rules/sessions/on-task.ts';
import { reviewerFor } from '../../rules/tasks/move.ts';
import { checkpointPath, feedbackPath } from '../../store/files/layout.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import { isAlive, type Session } from '../../store/local/sessions.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';

export interface TaskDetail extends Task {
  /** Who would review it now: the named reviewer, or the one that the settings give. */
  reviewedBy: string | null;
  /** Names its text as it is now, for `approve`. */
  textHash: string;
  checkpoint: string | null;
  feedback: string | null;
  session: Session | null;
}

export const show = command({
  name: 'show',
  summary: 'Show a task with its checkpoint and its review',
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run({ root }, { id }): Promise<TaskDetail> {
    const view = await openView(root);
    const task = await anyTask(view, id);
    return {
      ...task,
      reviewedBy: reviewerFor(view, task),
      textHash: textHashOf(task),
      checkpoint: view.files.read(checkpointPath(id)),
      feedback: view.files.read(feedbackPath(id)),
      session: sessionsOn(root, id).find((session) => isAlive(root, session)) ?? null,
    };
  },
});
