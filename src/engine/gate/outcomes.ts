// The ways in which a pass through the gate ends, other than a merge.

import { branchName, type Project } from '../../forge/project.ts';
import { fenced } from '../../format/sections.ts';
import { saidSinceSubmission } from '../../rules/messages/heard.ts';
import { waitForHeartbeat } from '../../rules/state/waiting.ts';
import { createTask } from '../../rules/tasks/create.ts';
import { escalate, move, reviewerFor } from '../../rules/tasks/move.ts';
import { type Feedback, recordFeedback, sendBack } from '../../rules/tasks/send-back.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { FLAKY_CHECK, FLAKY_IN } from '../../store/history/flakes.ts';
import { authorsOf } from '../../store/history/provenance.ts';
import { redactNew } from '../../store/read/secrets.ts';
import { anyTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { loopThrough } from '../../task/dependencies.ts';
import { alertNotice, oneLine, reviewNotice, tailOf } from '../../task/notices.ts';
import { awaitsReview, reviewerOf } from '../../task/review-policy.ts';
import type { TaskChanges } from '../../task/task.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import type { Submission } from './submission.ts';

export async function returnToAuthor(tx: Transaction, task: Task, feedback: Feedback): Promise<void> {
  const actor = crewtabFor(task.agent);
  const back = await sendBack(tx, actor, task, feedback);
  await tx.commit({
    actor,
    task: task.id,
    what: back.status === 'blocked' ? 'returned and blocked' : 'returned',
    body: feedback.headline,
  });
}

/** The last step before a merge. True if the work went back, because a person has spoken of it since it was cleared. */
export async function returnIfSpokenOf(tx: Transaction, task: Task, now: number): Promise<boolean> {
  const detail = await saidSinceSubmission(tx.team, task, tx.board.tasks);
  if (detail !== null)
    await returnToAuthor(tx, task, { headline: 'More was said of it after its submission', detail, now });
  return detail !== null;
}

/** Says so once. The next heartbeat tries again. */
export async function waitAtGate(tx: Transaction, task: Task, reason: string): Promise<void> {
  const { root } = tx.team;
  waitForHeartbeat(root, task.id);
  // As the commit would store it, to compare with what is stored.
  const [waiting = ''] = await redactNew(root, [oneLine(reason, 500)]);
  // git's messages hold times and counts, which are no news.
  if (waiting.replace(/\d+/g, '') === task.waiting?.replace(/\d+/g, '')) return;
  await tx.update(task.id, { waiting });
  tx.notify(alertNotice(`${task.agent} ${task.id} is not merged yet: ${waiting}`));
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: 'waiting to merge', body: waiting });
}

/** For CI, a reviewer or the project's pace, which raise no alert. `until` is shown on the task. */
export async function waitQuietly(tx: Transaction, task: Task, until: number | null): Promise<void> {
  const notBefore = until === null ? task.notBefore : timestamp(until);
  if (task.waiting === null && notBefore === task.notBefore) return;
  await tx.update(task.id, { waiting: null, notBefore });
  const what = until === null ? 'nothing in the way' : `paced, merges after ${notBefore}`;
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what });
}

/** Until someone unblocks it, which brings it back to the gate. */
export async function escalateAtGate(tx: Transaction, task: Task, reason: string, now: number): Promise<void> {
  const actor = crewtabFor(task.agent);
  const help = `try again with crewtab unblock ${task.id}, or give up with crewtab cancel ${task.id}`;
  await escalate(tx, actor, await tx.update(task.id, { waiting: 'another pass through the gate' }), {
    reason,
    help,
    now,
  });
  await tx.commit({ actor, task: task.id, what: 'blocked', body: reason });
}

/** Pins the review to this commit. */
export async function recordChecked(
  tx: Transaction,
  task: Task,
  { commit, tier, project, hasCode }: Submission,
  changes: TaskChanges,
  output: string,
  now: number,
): Promise<void> {
  let checked = await tx.update(task.id, changes);
  const policy = reviewPolicy(tx.team.settings, tx.team.roles);
  const needed = policy !== null && awaitsReview(checked, policy);
  const reviewer = needed ? reviewerOf(checked, policy, await authorsOf(tx.team.root, task.id)) : null;
  // The usual reviewer had this task before.
  if (needed && reviewer !== reviewerFor(tx, checked)) checked = await tx.update(task.id, { reviewer });
  const ran = hasCode && project !== null && project.checks.length > 0;
  const headline = ran ? `Checks passed on ${commit.slice(0, 12)}: ${project.checks.join('; ')}` : 'No checks to run';
  recordFeedback(tx, task.id, { headline, detail: tailOf(output, 3000), now });
  if (reviewer === 'owner') tx.notify(reviewNotice(checked));
  const after = `, tier ${tier}${reviewer === null ? '' : `, for ${reviewer} to review`}`;
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: ran ? 'checks passed' : 'submitted', after });
}

/** As Mends Check holds it. */
const checkName = (command: string): string => oneLine(command, 500);

function mends(task: Task, project: Project, command: string): boolean {
  return task.project === project.name && task.mends === checkName(command);
}

/** For `report`. It costs the task nothing. */
export async function recordFlaky(
  tx: Transaction,
  task: Task,
  project: Project,
  { command, output }: { command: string; output: string },
  now: number,
): Promise<void> {
  const headline = `The check "${checkName(command)}" is flaky: it failed, and then passed on the same code`;
  recordFeedback(tx, task.id, { headline, detail: tailOf(output, 3000), now });
  tx.addTrailer(FLAKY_CHECK, checkName(command));
  tx.addTrailer(FLAKY_IN, project.name);
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: 'flaky check', body: headline });
}

/** The task that is to mend a check, and any that it waits on, cannot wait for that. */
export function isRepair(tx: Transaction, task: Task, project: Project, command: string): boolean {
  const repairs = tx.board.tasks.filter((other) => mends(other, project, command)).map(({ id }) => id);
  return loopThrough(task.id, repairs, tx.board.tasks) !== null;
}

/** Not the author's fault: one task for the manager, however many wait on it, and the submission stands. */
export async function waitForRepair(
  tx: Transaction,
  task: Task,
  project: Project,
  failure: { command: string; output: string },
  now: number,
): Promise<void> {
  const actor = crewtabFor(task.agent);
  const title = oneLine(`Mend ${project.name}: "${failure.command}" fails on ${branchName(project)}`, 200);
  const isMending = (other: Task): boolean => mends(other, project, failure.command);
  let repair = tx.board.tasks.find((other) => isMending(other) && !isFinished(other));
  if (repair === undefined) {
    const earlier = (await Promise.all(task.dependsOn.map((id) => anyTask(tx, id)))).find(isMending);
    // Another repair would be paid for, and could end the same way for ever.
    if (earlier) {
      const reason = `"${failure.command}" still fails on ${branchName(project)}, after ${earlier.id}`;
      return escalateAtGate(tx, task, reason, now);
    }
    const description = `It fails without any task's changes. ${task.id} met it:\n\n${fenced(tailOf(failure.output, 3000))}`;
    const criteria = [`"${failure.command}" passes, and checks no less than before`];
    repair = await createTask(
      tx,
      tx.team.settings.manager,
      { title, description, criteria, priority: 1, project: project.name, mends: checkName(failure.command) },
      now,
    );
    tx.notify(
      alertNotice(
        `"${failure.command}" fails on ${branchName(project)} of ${project.name}. ${repair.agent} has ${repair.id} to mend it`,
      ),
    );
  }
  const dependsOn = [...new Set([...task.dependsOn, repair.id])];
  await move(tx, actor, 'block', task, {
    dependsOn,
    blockedAt: timestamp(now),
    waiting: `${repair.id}, which mends ${branchName(project)}`,
  });
  await tx.commit({ actor, task: task.id, what: `blocked on ${repair.id}`, body: title });
}
