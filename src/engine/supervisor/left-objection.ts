// Changing files is no progress if the work is submitted with the very fault for which the gate sent it back.
import { returnedFor } from '../../rules/tasks/send-back.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { openView } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { readSubmission } from '../gate/submission.ts';

/** `claimed` is the task as its session found it. A failed check says too little: it may fail for another cause. */
export async function leftObjection(root: string, claimed: Task): Promise<boolean> {
  if (claimed.returned === null) return false;
  const { team, board } = await openView(root);
  const task = board.byId.get(claimed.id);
  if (task?.status !== 'in-review') return false;
  const { objection } = await readSubmission(team, task, await localProjectFor(team, task));
  return objection !== null && returnedFor(objection) === claimed.returned;
}
