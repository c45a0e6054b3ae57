// intake/: what comes from GitHub into the queues, and what GitHub is told of a task outside the gate. It asks GitHub
// outside the team's lock.
import type { Runtime } from '../../rules/runtime.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { isRateLimited } from '../../store/local/github-notes.ts';
import { openView } from '../../store/read/view.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { isWithdrawn } from '../../task/github-seen.ts';
import { messageOf } from '../../task/problem.ts';

/** If this fails, the manager's heartbeat tries again. */
export async function withdrawNow(runtime: Runtime, id: string): Promise<void> {
  const view = await openView(runtime.root);
  const task = view.board.byId.get(id);
  const project = task && isWithdrawn(task) && projectOf(task, view.team.settings);
  const github = project && view.team.settings.projects[project]?.github;
  if (!github || (await otherHost(view)) !== null) return;
  const stands = (cause: string): void => runtime.warn(`The pull request of ${id} still stands: ${cause}`);
  if (isRateLimited(runtime.root)) return stands("GitHub's rate limit is reached");
  await Promise.all([import('./visit.ts'), import('./withdraw-pull.ts')])
    .then(([{ openVisit }, { withdrawPull }]) =>
      withdrawPull(openVisit({ runtime, view, project, github, made: [] }), task),
    )
    .catch((error: unknown) => stands(messageOf(error)));
}
