// Merges cleared work. A branch's protection does not bind an admin's token, so crewtab asks first what GitHub would allow.
import { setTimeout as sleep } from 'node:timers/promises';
import { change } from '../../../commands/change.ts';
import { enqueue, readQueuePlace } from '../../../forge/github/merge-queue.ts';
import { requiresSignatures, SIGN } from '../../../forge/github/protection.ts';
import { mergePull, type Pull, readPull } from '../../../forge/github/pulls.ts';
import { deleteRemoteBranch, fetchBase, pushBranch } from '../../../forge/github/remote.ts';
import { openRepository } from '../../../forge/project.ts';
import { isAncestor } from '../../../forge/project-git.ts';
import { taskBranch } from '../../../store/read/task-work.ts';
import { liveTask } from '../../../store/read/view.ts';
import { crewtabFor } from '../../../task/actor.ts';
import { withSeen } from '../../../task/github-seen.ts';
import { Refusal } from '../../../task/problem.ts';
import { SECOND } from '../../../task/time.ts';
import { finish, type Round } from '../decide.ts';
import type { Submission } from '../submission.ts';
import { isSigned, makeStandIn } from './stand-in.ts';
import { lookAgainLater, type Visit } from './visit.ts';

/** `unstable`: a job that the branch does not require has not passed. crewtab has judged those itself. */
const MERGEABLE: string[] = ['clean', 'has_hooks', 'unstable'];

/** GitHub works the state out in the background, once it is asked. */
async function settled({ hub }: Visit, number: number, head: string): Promise<Pull> {
  for (let attempt = 1; ; attempt++) {
    const pull = await readPull(hub, number);
    const isKnown = (pull.mergeable_state ?? 'unknown') !== 'unknown' && pull.head.sha === head;
    if (isKnown || pull.state !== 'open' || attempt === 4) return pull;
    await sleep(attempt * SECOND);
  }
}

async function whyNot({ hub, project, remote }: Visit, pull: Pull, review: string | null): Promise<string> {
  const { base } = remote.github;
  const state = pull.draft ? 'draft' : (pull.mergeable_state ?? 'unknown');
  if (state !== 'blocked') return `GitHub gives the state of ${pull.html_url} as ${state}`;
  const blocks = `GitHub blocks ${pull.html_url}`;
  if (!(await isSigned(project, pull.head.sha)) && (await requiresSignatures(hub, base)))
    return `${blocks}: ${base} requires signed commits. ${SIGN}`;
  return review === null || review === 'APPROVED'
    ? `${blocks}: a rule of ${base} is not met, such as a required check or a resolved conversation`
    : `${blocks}: it needs a person's approval there`;
}

/** `head` stands for the submission, which has passed the checks on `base`. */
export async function merge(
  visit: Visit,
  number: number,
  head: string,
  submission: Submission,
  base: string,
): Promise<Round> {
  const { task, project, hub, remote, locked } = visit;
  const pull = await settled(visit, number, head);
  const place = await readQueuePlace(hub, pull);
  // The checks may have taken long, and GitHub merges into whatever its branch is then.
  await fetchBase(remote);
  const { git, tip } = await openRepository(project);
  if (tip !== base || pull.state !== 'open' || pull.head.sha !== head) return 'again';
  const state = pull.mergeable_state ?? 'unknown';
  const review = place?.reviewDecision ?? null;
  const isApproved = review === null || review === 'APPROVED';
  if (!pull.draft && state === 'behind' && !(await isAncestor(git, tip, head))) {
    const updated = await makeStandIn(visit, submission);
    if (updated !== null) await pushBranch(remote, updated, taskBranch(task.id), head);
    return 'again';
  }
  // A merge queue holds everyone to the branch's rules, and is itself one of those that block a plain merge.
  const mayQueue = place?.isMergeQueueEnabled && isApproved && state === 'blocked';
  if (pull.draft || !(MERGEABLE.includes(state) || mayQueue)) throw new Refusal(await whyNot(visit, pull, review));
  if ((await locked(async () => 'wanted')) === 'over') return 'over';
  if (place?.isMergeQueueEnabled) {
    if (!place.isInMergeQueue) await enqueue(hub, pull, head);
    // Even if the task has left the gate meanwhile: the note is what takes it out of the queue again.
    await change(visit.run.runtime, async (tx) => {
      await tx.update(task.id, withSeen(liveTask(tx, task.id), 'queued', [head]));
      await tx.commit({
        actor: crewtabFor(task.agent),
        task: task.id,
        what: `pull request ${number} in the merge queue`,
      });
    });
    return lookAgainLater(visit);
  }
  const merged = await mergePull(hub, pull, head, remote.github.merge_method);
  await fetchBase(remote);
  await deleteRemoteBranch(remote, head, taskBranch(task.id)).catch(() => {});
  return locked((tx, _, now) => finish(tx, task.id, { project, commit: merged, note: pull.html_url }, now));
}
