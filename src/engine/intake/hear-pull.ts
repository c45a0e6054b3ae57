import { change } from '../../commands/change.ts';
import { connect, type GitHub, GitHubError } from '../../forge/github/api.ts';
import { isPullOf, pullNumber, readPull, whyDropped } from '../../forge/github/pulls.ts';
import type { GitHubTarget } from '../../forge/project.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { escalate } from '../../rules/tasks/move.ts';
import { isRateLimited, noteRateLimit } from '../../store/local/github-notes.ts';
import { githubAccess } from '../../store/read/projects.ts';
import { taskBranch } from '../../store/read/task-work.ts';
import { liveTask } from '../../store/read/view.ts';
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

function blockForPull(runtime: Runtime, { id, agent }: Task, reason: string): Promise<void> {
  return change(runtime, async (tx) => {
    if (liveTask(tx, id).status !== 'in-progress') return;
    const actor = crewtabFor(agent);
    const help = `go on with crewtab unblock ${id}, or give up with crewtab cancel ${id}`;
    await escalate(tx, actor, await tx.update(id, { pullRequest: null }), { reason, help, now: runtime.now() });
    await tx.commit({ actor, task: id, what: 'blocked', body: reason });
  });
}

/** Work can begin while GitHub is down: the gate asks again, and reports the fault. */
export async function hearPullBeforeWork(runtime: Runtime, github: GitHubTarget, task: Task): Promise<void> {
  const number = pullNumber(task.pullRequest);
  if (number === null || isRateLimited(runtime.root)) return;
  try {
    const hub = connect(github, githubAccess(runtime.root));
    const pull = await readPull(hub, number);
    if (!isPullOf(pull, taskBranch(task.id))) return;
    // First, since a person often says why they close it.
    await hearPull(runtime, hub, task, number);
    const dropped = whyDropped(pull, github.base);
    if (dropped) await blockForPull(runtime, task, dropped);
  } catch (error) {
    if (error instanceof GitHubError && error.retryAt !== null) noteRateLimit(runtime.root, error.retryAt);
  }
}
