// This file is light, and loads the rest only when there is something to ask.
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
    await (await import('./github-round.ts'))
      .intakeRound({ runtime, view, project, github, made }, withPulls)
      .catch((error: unknown) => runtime.warn(`${github.repo} was not read: ${messageOf(error)}`));
  }
  return made;
}
