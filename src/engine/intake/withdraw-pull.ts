import { unless } from '../../forge/github/api.ts';
import { dequeue, readQueuePlace } from '../../forge/github/merge-queue.ts';
import { closePull, isPullOf, pullNumber, readPull } from '../../forge/github/pulls.ts';
import { taskBranch } from '../../store/read/task-work.ts';
import { crewtabFor } from '../../task/actor.ts';
import { seen, withSeen } from '../../task/github-seen.ts';
import { alertNotice } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { type Visit, write } from './visit.ts';

/** Takes the pull request out of the merge queue, and closes it if its task was cancelled. The branch stays. */
export async function withdrawPull(visit: Visit, task: Task): Promise<void> {
  const { hub } = visit;
  const number = pullNumber(task.pullRequest) ?? 0;
  const pull = await unless([404], readPull(hub, number));
  const isOpen = pull?.state === 'open' && isPullOf(pull, taskBranch(task.id));
  const closes = task.status === 'cancelled';
  if (isOpen && seen(task, 'queued').length > 0 && (await readQueuePlace(hub, pull))?.isInMergeQueue)
    await dequeue(hub, pull);
  if (isOpen && closes) await closePull(hub, number);
  await write(visit, async (tx) => {
    const live = tx.board.byId.get(task.id);
    // A command and a heartbeat may both be at it.
    if (live === undefined || (closes ? seen(live, 'closed').length > 0 : seen(live, 'queued').length === 0)) return;
    await tx.update(task.id, withSeen(withSeen(live, 'queued', []), 'closed', closes ? [number] : []));
    if (pull?.merged_at)
      tx.notify(alertNotice(`${task.id} is ${task.status}, but ${pull.html_url} was merged on GitHub`));
    const what = `pull request ${number} ${pull?.merged_at ? 'was merged all the same' : closes ? 'closed' : 'out of the merge queue'}`;
    await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what });
  });
}
