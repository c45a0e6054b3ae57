// intake/: what comes from GitHub into the queues, and what GitHub is told of a task outside the gate. It asks GitHub
// outside the team's lock. This file is light, and loads the rest only when there is something to ask.
import type { Runtime } from '../../rules/runtime.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { isRateLimited } from '../../store/local/github-notes.ts';
import { openView } from '../../store/read/view.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { seen } from '../../task/github-seen.ts';
import { messageOf } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';

/** Its pull request is open or in the merge queue, and no longer wanted there. */
function isWithdrawn(task: Task): boolean {
  const { pullRequest, status } = task;
  if (pullRequest === null || status === 'in-review' || status === 'completed') return false;
  return status === 'cancelled' ? seen(task, 'closed').length === 0 : seen(task, 'queued').length > 0;
}

/** For the manager's heartbeat. Returns the messages of its commits. A failure is only a warning. */
export async function attendToGitHub(runtime: Runtime): Promise<string[]> {
  const view = await openView(runtime.root);
  const { settings } = view.team;
  const made: string[] = [];
  for (const [project, { github }] of Object.entries(settings.projects)) {
    const withdrawn = view.board.tasks.filter((task) => isWithdrawn(task) && projectOf(task, settings) === project);
    if (!github || (!github.issues && withdrawn.length === 0)) continue;
    if (isRateLimited(runtime.root) || (await otherHost(view)) !== null) break;
    await (await import('./round.ts'))
      .intakeRound({ runtime, view, project, github, made }, withdrawn)
      .catch((error: unknown) => runtime.warn(`${github.repo} was not read: ${messageOf(error)}`));
  }
  return made;
}
