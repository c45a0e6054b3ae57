// The gate: the only way from a submission to a project's branch. The checks and the network run outside the team's
// lock, and each decision is made under it, from the task as it is then.

import { change } from '../../commands/change.ts';
import type { Project } from '../../forge/project.ts';
import { isCleared } from '../../schedule/merge-queue.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { approvalFault, textHashOf } from '../../store/history/provenance.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { stopReason } from '../../store/local/sessions.ts';
import { readStanding } from '../../store/local/upstream-notes.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { openView, type View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { keepLevel } from '../session/keep-level.ts';
import type { Close, Supervision } from '../session/supervision.ts';
import { leadBatch } from './batch.ts';
import { draftOf, NOTHING_TO_CHECK } from './checks.ts';
import { ProjectFault, pauseProject } from './customs.ts';
import { check, finish, vet } from './decide.ts';
import { landAll, landedBefore } from './landing.ts';
import { type MergeTurn, mergeTurn } from './merge-turn.ts';
import { waitAtGate } from './outcomes.ts';
import type { Pass, Round } from './pass.ts';
import { readSubmission, type Submission } from './submission.ts';

/** How often one pass runs the checks again for a branch that keeps moving. */
const ROUNDS: number = 4;

async function mergeAlone(
  pass: Pass,
  project: Project | null,
  submission: Submission,
  turn: MergeTurn,
): Promise<Round> {
  const checks = (await check(pass, submission)) ?? NOTHING_TO_CHECK;
  // Again, because the checks may have taken long.
  const behind = project && (await keepLevel(pass.team, project));
  return pass.locked(async (tx, task, now) => {
    const vetted = await vet(tx, task, submission, checks, now, project === null || turn.take());
    if (typeof vetted === 'string') return vetted;
    const { merge } = vetted;
    if (project === null || merge === null) return finish(tx, task.id, null, now);
    if (behind !== null) throw new Refusal(behind);
    const arrival = { id: task.id, work: submission.commit, draft: await draftOf(tx.team, task, project, merge) };
    const landed = await landAll(tx, project, merge.base, [arrival], now);
    if (typeof landed === 'string') return landed;
    await waitAtGate(tx, tx.board.byId.get(task.id) ?? task, landed.waiting);
    return 'over';
  });
}

async function localRound(pass: Pass, project: Project | null, turn: MergeTurn): Promise<Round> {
  const { team, task } = pass;
  if (project === null) return mergeAlone(pass, null, await readSubmission(team, task, null), turn);
  if (isCleared(task, reviewPolicy(team.settings, team.roles))) await turn.wait(pass.run.signal);
  await keepLevel(team, project);
  const submission = await readSubmission(team, task, project);
  const merged = await landedBefore(team.root, project, task.id, submission.commit);
  if (merged) return pass.locked((tx, _, now) => finish(tx, task.id, merged, now));
  const led = turn.isHeld() ? await leadBatch(pass, project, submission) : 'alone';
  const round = led === 'alone' ? await mergeAlone(pass, project, submission, turn) : led;
  if (readStanding(team.root, project.name).owesPush) await keepLevel(team, project);
  return round;
}

async function dropApproval(tx: Transaction, task: Task, body: string): Promise<Round> {
  await tx.update(task.id, { approvedBy: null, commit: null, tier: null });
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: 'approval dropped', body });
  return 'again';
}

async function round(pass: Pass, turn: MergeTurn): Promise<Round> {
  const { team, task } = pass;
  const fault = task.approvedBy === null ? null : await approvalFault(team.root, task);
  if (fault !== null) return pass.locked((tx, current) => dropApproval(tx, current, fault));
  const project = await localProjectFor(team, task);
  if (!project?.github) return localRound(pass, project, turn);
  return (await import('./github/round.ts')).githubRound(pass, project, project.github);
}

/** Returns the last step, which the supervisor takes under the same lock as it starts what is then ready. */
export async function runGate(run: Supervision<SessionOf<'gate'>>): Promise<Close> {
  const { runtime, session } = run;
  const id = session.task;
  const stillSubmitted = ({ board }: View): Task | null => {
    const task = board.byId.get(id);
    const holds = task?.status === 'in-review' && task.agent === session.agent && !board.faulty.has(id);
    return holds && !run.signal.aborted && stopReason(runtime.root, session.id) === null ? task : null;
  };
  const lockedOn =
    (seen: Task): Pass['locked'] =>
    (step) =>
      change(
        runtime,
        async (tx) => {
          const task = stillSubmitted(tx);
          // An approval that this round has not looked into is for the next pass.
          const known = task?.approvedBy === null || task?.approvedBy === seen.approvedBy;
          const isReworded = task?.approvedBy && textHashOf(task) !== textHashOf(seen);
          return task && known && !isReworded ? step(tx, task, runtime.now()) : 'over';
        },
        { post: false },
      );
  const wait =
    (reason: string | ProjectFault): Close =>
    async (tx) => {
      await tx.discard();
      const task = stillSubmitted(tx);
      if (task === null) return;
      await (typeof reason === 'string' ? waitAtGate(tx, task, reason) : pauseProject(tx, task, reason, runtime.now()));
    };
  const turn = mergeTurn(runtime.root, session.project ?? '');
  try {
    for (let count = 0; count < ROUNDS; count++) {
      const view = await openView(runtime.root);
      const task = stillSubmitted(view);
      if (task === null || (await round({ run, team: view.team, task, locked: lockedOn(task) }, turn)) === 'over') {
        return async () => {};
      }
    }
    return wait("the project's branch keeps moving while the checks run");
  } catch (error) {
    return wait(error instanceof ProjectFault ? error : messageOf(error));
  } finally {
    turn.release();
  }
}
