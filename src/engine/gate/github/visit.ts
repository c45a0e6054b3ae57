import type { GitHub } from '../../../forge/github/api.ts';
import type { Remote } from '../../../forge/github/remote.ts';
import type { Project } from '../../../forge/project.ts';
import { waitForHeartbeat } from '../../../rules/state/waiting.ts';
import { OVERRIDE } from '../../../schedule/gate.ts';
import { hearIssue } from '../../intake/hear-issue.ts';
import { hearPull } from '../../intake/hear-pull.ts';
import type { Pass, Round } from '../decide.ts';
import { waitQuietly } from '../outcomes.ts';

export interface Visit extends Pass {
  project: Project;
  hub: GitHub;
  remote: Remote;
}

/** Puts what people have said and done on GitHub on the task, which may then have left the gate. */
export async function hearPeople({ run, hub, project, task }: Visit, pull: number): Promise<void> {
  if (task.approvedBy === OVERRIDE) return;
  await hearPull(run.runtime, hub, task, pull);
  await hearIssue(run.runtime, hub, project, task);
}

export function lookAgainLater({ locked }: Pass): Promise<Round> {
  return locked(async (tx, task) => {
    waitForHeartbeat(tx.team.root, task.id);
    await waitQuietly(tx, task, null);
    return 'over';
  });
}
