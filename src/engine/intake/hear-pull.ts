import { change } from '../../commands/change.ts';
import { connect, type GitHub, GitHubError } from '../../forge/github/api.ts';
import { pullNumber } from '../../forge/github/pulls.ts';
import type { GitHubTarget } from '../../forge/project.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { isRateLimited, noteRateLimit } from '../../store/local/github-notes.ts';
import { githubAccess } from '../../store/read/projects.ts';
import { crewtabFor } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import { newRemarksOnPull, passOn } from './remarks.ts';

/** Puts what is new on the pull request on its task. */
export async function hearPull(runtime: Runtime, hub: GitHub, task: Task, number: number): Promise<void> {
  const remarks = await newRemarksOnPull(hub, task, number);
  if (remarks.length === 0) return;
  await change(runtime, async (tx) => {
    await passOn(tx, task.id, remarks, runtime.now());
    await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: `comments from pull request ${number}` });
  });
}

/** Work can begin while GitHub is down: the gate asks again, and reports the fault. */
export async function hearPullBeforeWork(runtime: Runtime, github: GitHubTarget, task: Task): Promise<void> {
  const number = pullNumber(task.pullRequest);
  if (number === null || isRateLimited(runtime.root)) return;
  try {
    await hearPull(runtime, connect(github, githubAccess(runtime.root)), task, number);
  } catch (error) {
    if (error instanceof GitHubError && error.retryAt !== null) noteRateLimit(runtime.root, error.retryAt);
  }
}
