// intake/: what comes from GitHub into the queues, and what GitHub is told of a task outside the gate. It asks GitHub
// outside the team's lock. This file is light, and loads the rest only when there is something to ask.
import type { Runtime } from '../../rules/runtime.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { isRateLimited } from '../../store/local/github-notes.ts';
import { openView } from '../../store/read/view.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { isAwayFromPull, isWithdrawn } from '../../task/github-seen.ts';
import { messageOf } from '../../task/problem.ts';

/** For the manager's heartbeat. Returns the messages of its commits. A failure is only a warning. */
export async function attendToGitHub(runtime: Runtime): Promise<string[]> {
  const view = await openView(runtime.root);
  const { settings } = view.team;
  const made: string[] = [];
  for (const [project, { github }] of Object.entries(settings.projects)) {
    const withPulls = view.board.tasks.filter(
      (task) => (isWithdrawn(task) || isAwayFromPull(task)) && projectOf(task, settings) === project,
    );
    if (!github || (!github.issues && withPulls.length === 0)) continue;
    if (isRateLimited(runtime.root) || (await otherHost(view)) !== null) break;
    await (await import('./round.ts'))
      .intakeRound({ runtime, view, project, github, made }, withPulls)
      .catch((error: unknown) => runtime.warn(`${github.repo} was not read: ${messageOf(error)}`));
  }
  return made;
}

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
