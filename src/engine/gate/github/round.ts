// A round of the gate for a project that merges on GitHub. It never waits there: the next heartbeat looks again.

import { connect, GitHubError } from '../../../forge/github/api.ts';
import {
  closePull,
  isPullOf,
  listLineComments,
  listReviews,
  type Pull,
  pullNumber,
  type Review,
  readPull,
  reviewText,
  standingRequests,
  whyDropped,
} from '../../../forge/github/pulls.ts';
import { deleteRemoteBranch, fetchBase, fetchPull } from '../../../forge/github/remote.ts';
import { type GitHubTarget, openRepository, type Project } from '../../../forge/project.ts';
import { gitIn, isAncestor } from '../../../forge/project-git.ts';
import { UNCHECKED } from '../../../rules/tasks/move.ts';
import { rejectWork } from '../../../rules/tasks/send-back.ts';
import { OVERRIDE } from '../../../schedule/gate.ts';
import { isRateLimited, noteRateLimit } from '../../../store/local/github-notes.ts';
import { githubAccess } from '../../../store/read/projects.ts';
import { taskBranch } from '../../../store/read/task-work.ts';
import { crewtabFor } from '../../../task/actor.ts';
import { seen, withSeen } from '../../../task/github-seen.ts';
import { Refusal } from '../../../task/problem.ts';
import { type CheckResult, NOTHING_TO_CHECK } from '../checks.ts';
import { check, finish, type Pass, type Round, vet } from '../decide.ts';
import { escalateAtGate } from '../outcomes.ts';
import { readSubmission, type Submission } from '../submission.ts';
import { adoptCommits, adoptMerged, rebaseBranch, supersedes, wasRewound } from './branch.ts';
import { ciResult } from './ci-result.ts';
import { finishBranch } from './commit.ts';
import { followQueue } from './follow-queue.ts';
import { merge } from './merge.ts';
import { mergedAs } from './merged.ts';
import { offer } from './offer.ts';
import { postVerdicts, wasPassedOn } from './verdicts.ts';
import { hearPeople, lookAgainLater, type Visit } from './visit.ts';

function freshRequests({ team, task }: Visit, standing: Review[]): Review[] {
  return task.approvedBy === OVERRIDE ? [] : standing.filter((request) => !wasPassedOn(team.root, task.id, request));
}

/** As one rejection, however many have asked. */
async function rejectAsAsked({ hub, task, locked }: Visit, pull: Pull, requests: Review[]): Promise<Round> {
  const all = await listLineComments(hub, pull.number);
  const linesOf = ({ id }: Review): typeof all => all.filter((one) => one.pull_request_review_id === id);
  const lines = requests.flatMap(linesOf);
  const reason = requests
    .map((one) => `${one.user?.login} requested changes on GitHub: ${reviewText(one, linesOf(one))}`)
    .join('\n\n');
  return locked(async (tx, live, now) => {
    const actor = crewtabFor('crewtab');
    const heard = await tx.update(
      task.id,
      withSeen(live, 'line', [...seen(live, 'line'), ...lines.map(({ id }) => id)]),
    );
    await rejectWork(tx, actor, heard, reason, now, requests.map(({ id }) => id).join(' '));
    await tx.commit({ actor, task: task.id, what: 'rejected on GitHub', body: reason });
    return 'over';
  });
}

/** For work that has passed the project's own checks. */
async function throughPull(
  visit: Visit,
  open: Pull | null,
  submission: Submission,
  checks: CheckResult,
): Promise<Round> {
  const { team, task, project, hub, locked } = visit;
  const overridden = task.approvedBy === OVERRIDE;
  if (await finishBranch(visit, project, submission, open?.head.sha)) return 'again';
  const offered = await offer(visit, open, submission);
  if (offered === null) return lookAgainLater(visit);
  const { pull, head } = offered;
  const standing = await standingRequests(hub, await postVerdicts(hub, team.root, task.id, pull.number));
  const fresh = freshRequests(visit, standing);
  if (fresh.length > 0) return rejectAsAsked(visit, pull, fresh);
  await hearPeople(visit, pull.number);
  const ci = overridden ? NOTHING_TO_CHECK : await ciResult(visit, head);
  if (ci === null) return lookAgainLater(visit);
  // It waited, as for a repair of the branch, so the failure may be none of its own.
  const mayBeMended = ci.kind === 'failed' && task.waiting !== null;
  const { git, tip } = await openRepository(project);
  if (mayBeMended && !(await isAncestor(git, tip, head))) return rebaseBranch(team.root, project, task);
  const vetted = await locked((tx, live, now) => vet(tx, live, submission, ci.kind === 'passed' ? checks : ci, now));
  if (typeof vetted === 'string') return vetted;
  if (vetted.merge === null) return 'again';
  if (standing[0] && !overridden) {
    throw new Refusal(`${standing[0].user?.login} requested changes on ${pull.html_url}, and has not approved since`);
  }
  return merge(visit, pull.number, head, submission, vetted.merge.base);
}

/** For cleared work with nothing to merge. The task forgets the pull request, so that reopening it makes a new one. */
async function finishUnmerged({ hub, task, locked }: Visit, pull: Pull): Promise<Round> {
  await closePull(hub, pull.number);
  return locked(async (tx, _, now) => {
    await tx.update(task.id, { pullRequest: null });
    return finish(tx, task.id, null, now);
  });
}

async function visitGitHub(visit: Visit): Promise<Round> {
  const { team, task, project, hub, remote, locked } = visit;
  const number = pullNumber(task.pullRequest);
  // Before the fetch, so that a merge which is seen here is in what is fetched.
  const found = number === null ? null : await readPull(hub, number);
  // The number may be from another repository, or mistyped. The task then gets its own.
  const pull = found && isPullOf(found, taskBranch(task.id)) ? found : null;
  await fetchBase(remote);
  const submission = await readSubmission(team, task, project);
  const git = gitIn(project.path);
  const dropped = pull && whyDropped(pull, remote.github.base);
  if (dropped) {
    return locked(async (tx, _, now) => {
      await escalateAtGate(tx, await tx.update(task.id, { ...UNCHECKED, pullRequest: null }), dropped, now);
      return 'over';
    });
  }
  if (pull?.merged_at) {
    if (seen(task, 'queued').includes(pull.head.sha))
      await deleteRemoteBranch(remote, pull.head.sha, taskBranch(task.id)).catch(() => {});
    const { merged, isAll } = await mergedAs(visit, pull, submission);
    if (isAll) return locked((tx, _, now) => finish(tx, task.id, merged, now));
    if (await adoptMerged(team.root, project, task, pull.head.sha, merged.onto)) return 'again';
  } else if (pull && seen(task, 'queued').length > 0) {
    return followQueue(visit, pull, submission);
  } else if (
    pull &&
    ((await wasRewound(team.root, remote, task, pull.head.sha)) ||
      !(await supersedes(team.root, project, task, submission, pull.head.sha)))
  ) {
    await fetchPull(remote, pull);
    return adoptCommits(team.root, project, task, pull.head.sha);
  }
  // GitHub would merge the base as well, which the project's branch has dropped.
  const base = submission.hasCode ? submission.change?.base : undefined;
  if (base && !(await isAncestor(git, base, `refs/heads/${project.branch}`)))
    return rebaseBranch(team.root, project, task);

  const open = pull?.state === 'open' ? pull : null;
  // Work that was all taken back does not pass through its pull request again.
  if (open && !submission.hasCode) {
    const fresh = freshRequests(visit, await standingRequests(hub, await listReviews(hub, open.number)));
    if (fresh.length > 0) return rejectAsAsked(visit, open, fresh);
    await hearPeople(visit, open.number);
  }

  const checks = await check(visit, submission);
  if (checks?.kind === 'passed') return throughPull(visit, open, submission, checks);
  const round = await locked(async (tx, live, now) => {
    const vetted = await vet(tx, live, submission, checks ?? NOTHING_TO_CHECK, now);
    if (typeof vetted === 'string') return vetted;
    if (vetted.merge !== null) return 'again';
    return open ?? finish(tx, task.id, null, now);
  });
  return typeof round === 'string' ? round : finishUnmerged(visit, round);
}

export async function githubRound(pass: Pass, project: Project, github: GitHubTarget): Promise<Round> {
  const { root } = pass.team;
  if (isRateLimited(root)) return lookAgainLater(pass);
  const access = githubAccess(root);
  try {
    return await visitGitHub({
      ...pass,
      project,
      hub: connect(github, access),
      remote: { path: project.path, github, access },
    });
  } catch (error) {
    // 409: the head is not the approved commit, or not yet.
    if (error instanceof GitHubError && error.status === 409) return 'again';
    if (!(error instanceof GitHubError) || error.retryAt === null) throw error;
    noteRateLimit(root, error.retryAt);
    return lookAgainLater(pass);
  }
}
