import { change } from '../../commands/change.ts';
import { connect, type GitHub } from '../../forge/github/api.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { githubAccess } from '../../store/read/projects.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { GitHubSettings } from '../../team/settings.ts';

/** One look at a project's repository. */
export interface Visit {
  runtime: Runtime;
  /** As of the last write. */
  view: View;
  project: string;
  github: GitHubSettings;
  hub: GitHub;
  /** The messages of its commits. */
  made: string[];
}

export function openVisit(start: Omit<Visit, 'hub'>): Visit {
  return { ...start, hub: connect(start.github, githubAccess(start.runtime.root)) };
}

export async function write(visit: Visit, step: (tx: Transaction) => Promise<void>): Promise<void> {
  const tx = await change(visit.runtime, (tx) => step(tx).then(() => tx), { post: false });
  visit.view = tx;
  visit.made.push(...tx.made);
}
