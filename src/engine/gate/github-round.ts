// A round of the gate for a project that merges on GitHub. It never waits there: the next heartbeat looks again.

import * as z from 'zod/mini';
import { connect, type GitHub, GitHubError } from '../../forge/github/api.ts';
import {
  mergePull,
  openPull,
  type Pull,
  pullNumber,
  readPull,
  reviewText,
  standingRequests,
} from '../../forge/github/pulls.ts';
import {
  deleteRemoteBranch,
  fetchBase,
  fetchPull,
  pushBranch,
  type Remote,
  remoteBranchTip,
} from '../../forge/github/remote.ts';
import { type GitHubTarget, openRepository, type Project } from '../../forge/project.ts';
import { gitIn, isAncestor } from '../../forge/project-git.ts';
import { fenced } from '../../format/sections.ts';
import { waitForHeartbeat } from '../../rules/state/waiting.ts';
import { UNCHECKED } from '../../rules/tasks/move.ts';
import { rejectWork } from '../../rules/tasks/send-back.ts';
import { OVERRIDE } from '../../schedule/gate.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { githubToken } from '../../store/read/projects.ts';
import { redactNew } from '../../store/read/secrets.ts';
import { taskBranch } from '../../store/read/task-work.ts';
import { crewtabFor } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import { type CheckResult, NOTHING_TO_CHECK } from './checks.ts';
import { ciResult } from './ci-result.ts';
import { wordingOf } from './customs.ts';
import { check, finish, type Pass, type Round, vet } from './decide.ts';
import { adoptCommits, rebaseBranch, supersedes } from './github-branch.ts';
import { finishBranch } from './github-commit.ts';
import { escalateAtGate, waitQuietly } from './outcomes.ts';
import { readSubmission, type Submission } from './submission.ts';
import { postVerdicts, wasPassedOn } from './verdicts.ts';

const RATE_LIMIT: string = 'github-retry-at';

interface Visit extends Pass {
  project: Project;
  hub: GitHub;
  remote: Remote;
}

const lookAgainLater = ({ locked }: Pass): Promise<Round> =>
  locked(async (tx, task) => {
    waitForHeartbeat(tx.team.root, task.id);
    await waitQuietly(tx, task, null);
    return 'over';
  });

async function offer(visit: Visit, open: Pull | null, commit: string): Promise<Pull> {
  const { team, task, project, hub, remote } = visit;
  const head = taskBranch(task.id);
  const there = open?.head.sha ?? (await remoteBranchTip(remote, head));
  const isOurs = there !== null && (await supersedes(team.root, project, task, commit, there));
  if (there !== commit) await pushBranch(remote, commit, head, isOurs ? there : null);
  if (open !== null) return open;
  const account = [task.description, task.criteria.map((line) => `- ${line}`).join('\n'), task.summary];
  const [told = ''] = await redactNew(team.root, [account.filter(Boolean).join('\n\n')]);
  const text = told.slice(0, 60_000);
  const body = `By ${task.agent}, through crewtab.${text && `\n\n${fenced(text)}`}`;
  // A squash takes its subject from here.
  const [title = ''] = (await wordingOf(team, project, task)).message.split('\n');
  const pull = await openPull(hub, { head, base: remote.github.base, title, body });
  await visit.locked(async (tx) => {
    await tx.update(task.id, { pullRequest: pull.html_url });
    await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: `pull request ${pull.number} opened` });
  });
  return pull;
}

/** For work that has passed the project's own checks. */
async function throughPull(
  visit: Visit,
  open: Pull | null,
  submission: Submission,
  checks: CheckResult,
): Promise<Round> {
  const { team, task, project, hub, remote, locked } = visit;
  const { commit } = submission;
  const overridden = task.approvedBy === OVERRIDE;
  if (await finishBranch(visit, project, submission, open?.head.sha)) return 'again';
  const pull = await offer(visit, open, commit);
  const standing = standingRequests(await postVerdicts(hub, team.root, task.id, pull.number));
  const fresh = overridden ? undefined : standing.find((request) => !wasPassedOn(team.root, task.id, request));
  if (fresh) {
    const reason = `${fresh.user?.login} requested changes on GitHub: ${await reviewText(hub, pull.number, fresh)}`;
    return locked(async (tx, live, now) => {
      const actor = crewtabFor('crewtab');
      await rejectWork(tx, actor, live, reason, now, String(fresh.id));
      await tx.commit({ actor, task: task.id, what: 'rejected on GitHub', body: reason });
      return 'over';
    });
  }
  const ci = overridden ? NOTHING_TO_CHECK : await ciResult(visit, project, hub, commit);
  if (ci === null) return lookAgainLater(visit);
  // It waited, as for a repair of the branch, so the failure may be none of its own.
  const mayBeMended = ci.kind === 'failed' && task.waiting !== null;
  const { git, tip } = await openRepository(project);
  if (mayBeMended && !(await isAncestor(git, tip, commit))) return rebaseBranch(team.root, project, task);
  const vetted = await locked((tx, live, now) => vet(tx, live, submission, ci.kind === 'passed' ? checks : ci, now));
  if (typeof vetted === 'string') return vetted;
  if (vetted.merge === null) return 'again';
  if (standing[0] && !overridden) {
    throw new Refusal(`${standing[0].user?.login} requested changes on ${pull.html_url}, and has not approved since`);
  }
  // The checks may have taken long, and GitHub merges into whatever its branch is then.
  await fetchBase(remote);
  if ((await openRepository(project)).tip !== vetted.merge.base) return 'again';
  const merged = await mergePull(hub, pull, commit, remote.github.merge_method);
  await fetchBase(remote);
  await deleteRemoteBranch(remote, commit, taskBranch(task.id)).catch(() => {});
  return locked((tx, _, now) => finish(tx, task.id, { project, commit: merged, note: pull.html_url }, now));
}

async function visitGitHub(visit: Visit): Promise<Round> {
  const { team, task, project, hub, remote, locked } = visit;
  const number = pullNumber(task.pullRequest);
  // Before the fetch, so that a merge which is seen here is in what is fetched.
  const pull = number === null ? null : await readPull(hub, number);
  await fetchBase(remote);
  const submission = await readSubmission(team, task, project);
  const { commit } = submission;
  const git = gitIn(project.path);
  if (pull?.merged_at && pull.base.ref === remote.github.base) {
    if (pull.head.sha !== commit) await fetchPull(remote, pull.number);
    const merged = { project, commit: pull.merge_commit_sha ?? commit, note: `Merged on GitHub: ${pull.html_url}` };
    // Otherwise there is later work, which gets a pull request of its own.
    if (await isAncestor(git, commit, pull.head.sha)) return locked((tx, _, now) => finish(tx, task.id, merged, now));
  } else if (pull && (pull.state !== 'open' || pull.base.ref !== remote.github.base)) {
    const reason = `${pull.html_url} was ${pull.state === 'open' ? 'aimed at another branch' : 'closed'} on GitHub`;
    return locked(async (tx, _, now) => {
      await escalateAtGate(tx, await tx.update(task.id, { ...UNCHECKED, pullRequest: null }), reason, now);
      return 'over';
    });
  } else if (pull && !(await supersedes(team.root, project, task, commit, pull.head.sha))) {
    await fetchPull(remote, pull.number);
    return adoptCommits(team.root, project, task, pull.head.sha);
  }
  // GitHub would merge the base as well, which the project's branch has dropped.
  const base = submission.hasCode ? submission.change?.base : undefined;
  if (base && !(await isAncestor(git, base, `refs/heads/${project.branch}`)))
    return rebaseBranch(team.root, project, task);

  const checks = await check(visit, submission);
  if (checks?.kind === 'passed') return throughPull(visit, pull?.state === 'open' ? pull : null, submission, checks);
  return locked(async (tx, live, now) => {
    const vetted = await vet(tx, live, submission, checks ?? NOTHING_TO_CHECK, now);
    if (typeof vetted === 'string') return vetted;
    return vetted.merge === null ? finish(tx, task.id, null, now) : 'again';
  });
}

export async function githubRound(pass: Pass, project: Project, github: GitHubTarget): Promise<Round> {
  const { root } = pass.team;
  if ((readNote(root, RATE_LIMIT, z.number()) ?? 0) > Date.now()) return lookAgainLater(pass);
  const token = githubToken(root);
  try {
    return await visitGitHub({
      ...pass,
      project,
      hub: connect(github, token),
      remote: { path: project.path, github, token },
    });
  } catch (error) {
    // 409: the head is not the approved commit, or not yet.
    if (error instanceof GitHubError && error.status === 409) return 'again';
    if (!(error instanceof GitHubError) || error.retryAt === null) throw error;
    writeNote(root, RATE_LIMIT, error.retryAt);
    return lookAgainLater(pass);
  }
}
