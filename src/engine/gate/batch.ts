// Cleared work is checked together, each task's commit on top of those ahead of it. schedule/merge-queue.ts names the steps.
import { prepareMerge } from '../../forge/local.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { saidSinceSubmission } from '../../rules/messages/heard.ts';
import { nextGateStep } from '../../schedule/gate.ts';
import { nextBatchStep, type TreeVerdict } from '../../schedule/merge-queue.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { approvalFault, textHashOf } from '../../store/history/provenance.ts';
import { workMessage } from '../../store/read/task-work.ts';
import type { Team } from '../../store/read/team.ts';
import { openView } from '../../store/read/view.ts';
import { mergeDueAt } from '../../store/records/pace.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { agentIdentity } from '../../task/actor.ts';
import { type CommentOn, commentsFor } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { keepLevel } from '../session/keep-level.ts';
import { readChecked } from './checked-trees.ts';
import { candidateOf, checkTree, type Hooked, throughHooks } from './checks.ts';
import { type Followers, withFollowers } from './followers.ts';
import { landAll, landedBefore } from './landing.ts';
import type { Pass, Round } from './pass.ts';
import { readSubmission, type Submission } from './submission.ts';
import { unverifiedOn, verifyTree } from './verify.ts';

interface Member extends Hooked {
  task: Task;
  work: Submission;
  /** All had been read when it was let in. */
  comments: CommentOn[];
}

const verifyOf = (members: Member[]): string[] => members.flatMap(({ task }) => task.verify);

/** Whether the gate would merge it, once it is on a tree that has passed. */
function needsOnlyChecks({ settings, roles }: Team, task: Task, work: Submission, dueAt: number, now: number): boolean {
  const policy = reviewPolicy(settings, roles);
  const ahead = { merge: { kind: 'ready' }, checks: { kind: 'passed' }, mendsMain: false, hasTurn: true } as const;
  return nextGateStep({ ...ahead, task, work, policy, dueAt, now }).kind === 'merge';
}

/** Null if it cannot go there. Whatever keeps it out, it meets again in a pass of its own, which deals with it. */
async function stack(pass: Pass, project: Project, task: Task, work: Submission, onto: string): Promise<Member | null> {
  const { team } = pass;
  if (work.change === null || !work.hasCode || !needsOnlyChecks(team, task, work, 0, 0)) return null;
  const tasks = task.partOf === null ? [] : (await openView(team.root)).board.tasks;
  if ((await saidSinceSubmission(team, task, tasks)) !== null) return null;
  const message = workMessage(task.id, task.title);
  const merge = await prepareMerge(project, work.change, agentIdentity(task.agent), message, onto);
  if (merge.kind !== 'ready') return null;
  const hooked = await throughHooks(pass, project, await candidateOf(team, project, task, merge));
  return hooked.ok ? { ...hooked, task, work, comments: commentsFor(task, tasks) } : null;
}

async function workOf({ team }: Pass, project: Project, task: Task): Promise<Submission | null> {
  if (task.approvedBy !== null && (await approvalFault(team.root, task)) !== null) return null;
  const work = await readSubmission(team, task, project);
  return work.commit === task.commit && !(await landedBefore(team.root, project, task.id, work.commit)) ? work : null;
}

/** Under the lock: nothing that it was let in for has changed. */
function stillStands(tx: Transaction, project: Project, { task: seen, work, comments }: Member, now: number): boolean {
  const task = tx.board.byId.get(seen.id);
  return (
    task?.status === 'in-review' &&
    !tx.board.faulty.has(task.id) &&
    task.agent === seen.agent &&
    task.project === seen.project &&
    task.approvedBy === seen.approvedBy &&
    textHashOf(task) === textHashOf(seen) &&
    JSON.stringify(commentsFor(task, tx.board.tasks)) === JSON.stringify(comments) &&
    needsOnlyChecks(tx.team, task, work, mergeDueAt(tx, project.name), now)
  );
}

async function runBatch(pass: Pass, project: Project, own: Submission, followers: Followers): Promise<Round | 'alone'> {
  const { team, task, run } = pass;
  const { tip } = await openRepository(project);
  const leader = followers.tasks.length === 0 ? null : await stack(pass, project, task, own, tip);
  const verdictOn = ({ draft }: Member, at: number, all: Member[]): TreeVerdict => {
    const known = readChecked(team.root, project, draft.tree);
    if (known?.failed !== null) return known === null ? 'unknown' : 'failed';
    const { left, failure } = unverifiedOn(team.root, project, draft.tree, verifyOf(all.slice(0, at + 1)));
    return failure !== null ? 'failed' : left.length > 0 ? 'unknown' : 'passed';
  };
  if (leader === null || verdictOn(leader, 0, [leader]) !== 'unknown') return 'alone';
  const works = await Promise.all(followers.tasks.map((each) => workOf(pass, project, each).catch(() => null)));
  let members = [leader];
  for (const [at, follower] of followers.tasks.entries()) {
    const [work, onto] = [works[at], members.at(-1)?.commit ?? tip];
    const member = work && (await stack(pass, project, follower, work, onto).catch(() => null));
    if (member) members.push(member);
  }
  for (;;) {
    const step = nextBatchStep(members.map(verdictOn));
    if (step.kind === 'alone') return 'alone';
    members = members.slice(0, step.count);
    const ids = members.map((member) => member.task.id);
    followers.keep(ids);
    if (step.kind === 'land') break;
    run.log.write(`Checking together: ${ids.join(', ')}`);
    const last = members.at(-1) ?? leader;
    const checked = await checkTree(pass, project, last);
    const result = checked.ok
      ? await verifyTree(pass, project, { tree: last.draft.tree, commit: last.commit }, verifyOf(members))
      : checked;
    if (!result.ok && result.stopped) return 'again';
  }
  // Again, because the checks may have taken long.
  const behind = await keepLevel(team, project);
  return pass.locked(async (tx, _, now) => {
    const hasLeft = members.slice(1).some((member) => followers.isStopped(member.task.id));
    if (hasLeft || !members.every((member) => stillStands(tx, project, member, now))) return 'again';
    if (behind !== null) throw new Refusal(behind);
    const arrivals = members.map(({ task: { id }, work, draft }) => ({ id, work: work.commit, draft }));
    const landed = await landAll(tx, project, tip, arrivals, now);
    // The owner's uncommitted files may be in the way of a follower only.
    return typeof landed === 'string' ? landed : 'alone';
  });
}

/** For the pass that has the project's turn to merge. `alone`: its task goes on by itself. */
export function leadBatch(pass: Pass, project: Project, own: Submission): Promise<Round | 'alone'> {
  return withFollowers(pass, project, (followers) => {
    const signal = AbortSignal.any([pass.run.signal, followers.signal]);
    return runBatch({ ...pass, run: { ...pass.run, signal } }, project, own, followers);
  });
}
