import type { GitHub } from '../../../forge/github/api.ts';
import type { Remote } from '../../../forge/github/remote.ts';
import type { Project } from '../../../forge/project.ts';
import { waitForHeartbeat } from '../../../rules/state/waiting.ts';
import type { Pass, Round } from '../decide.ts';
import { waitQuietly } from '../outcomes.ts';

export interface Visit extends Pass {
  project: Project;
  hub: GitHub;
  remote: Remote;
}

export function lookAgainLater({ locked }: Pass): Promise<Round> {
  return locked(async (tx, task) => {
    waitForHeartbeat(tx.team.root, task.id);
    await waitQuietly(tx, task, null);
    return 'over';
  });
}
