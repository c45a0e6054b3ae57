import { readCi } from '../../../forge/github/ci.ts';
import { dequeue, readQueuePlace } from '../../../forge/github/merge-queue.ts';
import { listReviews, type Pull, standingRequests } from '../../../forge/github/pulls.ts';
import { saidSinceSubmission } from '../../../rules/messages/heard.ts';
import { OVERRIDE } from '../../../schedule/gate.ts';
import { reviewPolicy } from '../../../schedule/team-state.ts';
import { crewtabFor } from '../../../task/actor.ts';
import { seen, withSeen } from '../../../task/github-seen.ts';
import { awaitsReview } from '../../../task/review-policy.ts';
import type { Round } from '../decide.ts';
import { escalateAtGate, returnToAuthor } from '../outcomes.ts';
import type { Submission } from '../submission.ts';
import { failureIn } from './ci-result.ts';
import { standsFor } from './stand-in.ts';
import { hearPeople, lookAgainLater, type Visit } from './visit.ts';

/** Whether all that let it join the queue still holds. */
async function mayMerge(
  { team, task, project, hub }: Visit,
  pull: Pull,
  { commit, change }: Submission,
): Promise<boolean> {
  if (!seen(task, 'queued').includes(pull.head.sha) || !(await standsFor(project, change, pull.head.sha))) return false;
  if (task.approvedBy === OVERRIDE) return true;
  const policy = reviewPolicy(team.settings, team.roles);
  if (policy !== null && (task.commit !== commit || awaitsReview(task, policy))) return false;
  return (await standingRequests(hub, await listReviews(hub, pull.number))).length === 0;
}

/** For an open pull request that crewtab put in GitHub's merge queue. */
export async function followQueue(visit: Visit, pull: Pull, submission: Submission): Promise<Round> {
  const { task, hub, remote, locked } = visit;
  await hearPeople(visit, pull.number);
  const said = await locked((tx, live) =>
    saidSinceSubmission(tx.team, live, tx.board.tasks).then((words) => ({ words })),
  );
  if (said === 'over') return 'over';
  const place = await readQueuePlace(hub, pull);
  if (place?.merged) return 'again';
  const stands = said.words === null && (await mayMerge(visit, pull, submission));
  if (place?.isInMergeQueue && stands) return lookAgainLater(visit);
  if (place?.isInMergeQueue) await dequeue(hub, pull);
  const removal = stands ? place?.timelineItems.nodes[0] : undefined;
  // A merge is a removal too, and may show as that first.
  if (removal?.reason === 'merged') return lookAgainLater(visit);
  const tried = removal?.beforeCommit?.oid;
  const failure = tried ? await failureIn(visit, (await readCi(hub, tried, remote.github.ignore_jobs)).jobs) : null;
  return locked(async (tx, live, now) => {
    const out = await tx.update(task.id, withSeen(live, 'queued', []));
    if (failure?.kind === 'failed') {
      const headline = `The check "${failure.command}" failed in the merge queue`;
      await returnToAuthor(tx, out, { headline, detail: failure.output, now });
    } else if (removal && !/conflict/i.test(removal.reason ?? '')) {
      await escalateAtGate(
        tx,
        out,
        `${pull.html_url} left the merge queue: ${removal.reason ?? 'no reason was given'}`,
        now,
      );
    } else {
      await tx.commit({
        actor: crewtabFor(task.agent),
        task: task.id,
        what: `pull request ${pull.number} out of the merge queue`,
      });
      return 'again';
    }
    return 'over';
  });
}
