// Merges cleared work. A branch's protection does not bind an admin's token, so crewtab asks first what GitHub would allow.
import { setTimeout as sleep } from 'node:timers/promises';
import { change } from '../../../commands/change.ts';
import { enqueue, type QueuePlace, readQueuePlace } from '../../../forge/github/merge-queue.ts';
import { mergedOnto } from '../../../forge/github/merged-onto.ts';
import { methodFault, readRules, SIGN } from '../../../forge/github/protection.ts';
import { countApprovals, mergePull, type Pull, readPull } from '../../../forge/github/pulls.ts';
import { deleteRemoteBranch, fetchBase, pushBranch } from '../../../forge/github/remote.ts';
import { openRepository } from '../../../forge/project.ts';
import { isAncestor } from '../../../forge/project-git.ts';
import { withdrawIfUnwanted } from '../../../rules/tasks/move.ts';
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

/** Null if nothing on GitHub forbids the merge. */
async function whyNot({ hub, project, remote }: Visit, pull: Pull, place: QueuePlace | null): Promise<string | null> {
  const { base, merge_method: method } = remote.github;
  const state = pull.draft ? 'draft' : (pull.mergeable_state ?? 'unknown');
  const isBlocked = state === 'blocked';
  if (!isBlocked && !MERGEABLE.includes(state)) return `GitHub gives the state of ${pull.html_url} as ${state}`;
  const blocks = `GitHub blocks ${pull.html_url}`;
  const rules = await readRules(hub, base);
  if (isBlocked && rules.requiresSignatures && !(await isSigned(project, pull.head.sha)))
    return `${blocks}: ${base} requires signed commits. ${SIGN}`;
  // Whatever the state, since a ruleset may exempt the token's user.
  const review = place?.reviewDecision;
  // Under a ruleset, GitHub may give no decision.
  const asksOwners = !review && rules.codeOwners;
  if (asksOwners && place?.reviewRequests.nodes.some((request) => request?.asCodeOwner))
    return `${blocks}: a code owner's review is still requested there`;
  const needed = Math.max(rules.approvals, asksOwners && place?.everRequested.nodes.length ? 1 : 0);
  const isShort = !review && needed > 0 && (await countApprovals(hub, pull.number)) < needed;
  if (isShort || review === 'REVIEW_REQUIRED' || (isBlocked && review === 'CHANGES_REQUESTED'))
    return `${blocks}: it needs a person's approval there`;
  if ((isBlocked || rules.resolution) && place?.reviewThreads.nodes.some(({ isResolved }) => !isResolved))
    return `${blocks}, and a conversation there is not resolved`;
  // A merge queue may itself be what blocks a plain merge. It has its own method, and refuses for a required check.
  if (place?.isMergeQueueEnabled) return null;
  if (isBlocked) return `${blocks}: a rule of ${base} is not met, such as a required check`;
  return methodFault(rules, base, method)?.join('. ') ?? null;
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
  if (!pull.draft && pull.mergeable_state === 'behind' && !(await isAncestor(git, tip, head))) {
    const updated = await makeStandIn(visit, submission);
    if (updated !== null) await pushBranch(remote, updated, taskBranch(task.id), head);
    return 'again';
  }
  const forbidden = await whyNot(visit, pull, place);
  if (forbidden !== null) throw new Refusal(forbidden);
  if ((await locked(async () => 'wanted')) === 'over') return 'over';
  if (place?.isMergeQueueEnabled) {
    if (!place.isInMergeQueue) await enqueue(hub, pull, head);
    // Even if the task has left the gate meanwhile: the note is what takes it out of the queue again.
    await change(visit.run.runtime, async (tx) => {
      withdrawIfUnwanted(tx, await tx.update(task.id, withSeen(liveTask(tx, task.id), 'queued', [head])));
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
  const onto = await mergedOnto(git, merged, head);
  return locked((tx, _, now) => finish(tx, task.id, { project, commit: merged, onto, note: pull.html_url }, now));
}
