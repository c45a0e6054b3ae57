import { change } from '../../../commands/change.ts';
import { openPull, type Pull } from '../../../forge/github/pulls.ts';
import { pushBranch, remoteBranchTip } from '../../../forge/github/remote.ts';
import { fenced } from '../../../format/sections.ts';
import { withdrawIfUnwanted } from '../../../rules/tasks/move.ts';
import { redactNew } from '../../../store/read/secrets.ts';
import { taskBranch } from '../../../store/read/task-work.ts';
import { liveTask } from '../../../store/read/view.ts';
import { crewtabFor } from '../../../task/actor.ts';
import { issueToClose, outlivingPull, seen, withSeen } from '../../../task/github-seen.ts';
import { wordingOf } from '../customs.ts';
import type { Submission } from '../submission.ts';
import { noteHead, supersedes, wasRewound } from './branch.ts';
import { makeStandIn, needsStandIn, standsFor } from './stand-in.ts';
import type { Visit } from './visit.ts';

async function open(visit: Visit): Promise<Pull> {
  const { team, task, project, hub, remote } = visit;
  const issue = issueToClose(task, remote.github.repo);
  const account = [
    issue === null && task.description,
    task.criteria.map((line) => `- ${line}`).join('\n'),
    task.summary,
  ];
  const [told = ''] = await redactNew(team.root, [account.filter(Boolean).join('\n\n')]);
  const parts = [
    `By ${task.agent}, through crewtab.`,
    issue && `Closes #${issue}`,
    told && fenced(told.slice(0, 60_000)),
  ];
  // A squash takes its subject from here.
  const [title = ''] = (await wordingOf(team, project, task)).message.split('\n');
  const body = parts.filter(Boolean).join('\n\n');
  const pull = await openPull(hub, { head: taskBranch(task.id), base: remote.github.base, title, body });
  // Even if the task was cancelled meanwhile: the field is what closes the pull request again.
  await change(visit.run.runtime, async (tx) => {
    const live = liveTask(tx, task.id);
    // One that was only closed is no longer in the field.
    const followsMerge = live.pullRequest !== null && seen(live, 'open').length > 0;
    const fresh = withSeen(withSeen(followsMerge ? outlivingPull(live) : live, 'queued', []), 'closed', []);
    withdrawIfUnwanted(
      tx,
      await tx.update(task.id, { ...withSeen(fresh, 'open', [pull.number]), pullRequest: pull.html_url }),
    );
    await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: `pull request ${pull.number} opened` });
  });
  return pull;
}

/**
 * Has a pull request show the submission. `head` is its commit there, which GitHub's API may take a moment to show.
 * Null if a person has deleted or rewound its branch since `pull` was read.
 */
export async function offer(
  visit: Visit,
  pull: Pull | null,
  submission: Submission,
): Promise<{ pull: Pull; head: string } | null> {
  const { team, task, project, remote } = visit;
  const { commit, change } = submission;
  const branch = taskBranch(task.id);
  const there = await remoteBranchTip(remote, branch);
  if (pull && (there === null || (await wasRewound(team.root, remote, task, there)))) return null;
  const isOurs = there !== null && (await supersedes(team.root, project, task, submission, there));
  const shown = isOurs && (await standsFor(project, change, there)) ? there : commit;
  const head = ((await needsStandIn(visit, shown)) && (await makeStandIn(visit, submission))) || shown;
  if (there !== head) await pushBranch(remote, head, branch, isOurs ? there : null);
  noteHead(team.root, task, head);
  return { pull: pull ?? (await open(visit)), head };
}
