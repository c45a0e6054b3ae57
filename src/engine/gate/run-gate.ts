// The gate: the only way from a submission to a project's branch. The checks and the network run outside the team's
// lock, and each decision is made under it, from the task as it is then.

import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { land, tidyAfterLanding } from '../../forge/land.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { isAncestor } from '../../forge/project-git.ts';
import { approvalFault, textHashOf } from '../../store/history/provenance.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { stopReason } from '../../store/local/sessions.ts';
import { adoptedNote, checkedNote, landingNote, offeredNote, pushedNote } from '../../store/local/task-notes.ts';
import { readStanding } from '../../store/local/upstream-notes.ts';
import { localProjectFor, openProject } from '../../store/read/projects.ts';
import { openView, type View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { clearAway } from '../session/clear-away.ts';
import { keepLevel } from '../session/keep-level.ts';
import type { Close, Supervision } from '../session/supervision.ts';
import { draftOf, NOTHING_TO_CHECK } from './checks.ts';
import { ProjectFault, pauseProject, seal } from './customs.ts';
import { check, finish, type Pass, type Round, vet } from './decide.ts';
import { waitAtGate } from './outcomes.ts';
import { readSubmission } from './submission.ts';

/** How often one pass runs the checks again for a branch that keeps moving. */
const ROUNDS: number = 4;

const landingSchema = z.object({ work: z.string(), candidate: z.string() });

/** The commit that a pass which was killed has landed, whatever was made of those lines since. */
async function landedBefore(root: string, project: Project, id: string, work: string): Promise<string | null> {
  const note = readNote(root, landingNote(id), landingSchema);
  if (note?.work !== work) return null;
  const { candidate } = note;
  const repository = await openRepository(project);
  if (!(await isAncestor(repository.git, candidate, repository.tip))) return null;
  await tidyAfterLanding(repository);
  return candidate;
}

async function localRound(pass: Pass, project: Project | null): Promise<Round> {
  const { root } = pass.team;
  if (project) await keepLevel(pass.team, project);
  const submission = await readSubmission(pass.team, pass.task, project);
  const commit = project && (await landedBefore(root, project, pass.task.id, submission.commit));
  if (commit) return pass.locked((tx, task, now) => finish(tx, task.id, { project, commit }, now));
  const checks = (await check(pass, submission)) ?? NOTHING_TO_CHECK;
  // Again, because the checks may have taken long.
  const behind = project && (await keepLevel(pass.team, project));
  const round = await pass.locked(async (tx, task, now) => {
    const vetted = await vet(tx, task, submission, checks, now);
    if (typeof vetted === 'string') return vetted;
    const { merge } = vetted;
    if (project === null || merge === null) return finish(tx, task.id, null, now);
    if (behind !== null) throw new Refusal(behind);
    const { commit: candidate } = await seal(tx.team, project, await draftOf(tx.team, task, project, merge));
    writeNote(root, landingNote(task.id), { work: submission.commit, candidate });
    const landing = await land(project, merge.base, candidate);
    if (landing.kind === 'moved') return 'again';
    if (landing.kind === 'landed') return finish(tx, task.id, { project, commit: candidate }, now);
    await waitAtGate(tx, tx.board.byId.get(task.id) ?? task, landing.reason);
    return 'over';
  });
  if (project && readStanding(root, project.name).owesPush) await keepLevel(pass.team, project);
  return round;
}

async function dropApproval(tx: Transaction, task: Task, body: string): Promise<Round> {
  await tx.update(task.id, { approvedBy: null, commit: null, tier: null });
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: 'approval dropped', body });
  return 'again';
}

async function round(pass: Pass): Promise<Round> {
  const { team, task } = pass;
  const fault = task.approvedBy === null ? null : await approvalFault(team.root, task);
  if (fault !== null) return pass.locked((tx, current) => dropApproval(tx, current, fault));
  const project = await localProjectFor(team, task);
  if (!project?.github) return localRound(pass, project);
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
  try {
    for (let count = 0; count < ROUNDS; count++) {
      const view = await openView(runtime.root);
      const task = stillSubmitted(view);
      if (task === null || (await round({ run, team: view.team, task, locked: lockedOn(task) })) === 'over') {
        return async () => {};
      }
    }
    return wait("the project's branch keeps moving while the checks run");
  } catch (error) {
    return wait(error instanceof ProjectFault ? error : messageOf(error));
  }
}

/** After the next sessions have started, since nothing waits for this. */
export async function tidyAfterMerge(
  { team, board }: View,
  { task: id, project: name }: SessionOf<'gate'>,
): Promise<void> {
  if (name === null || board.statusOf(id) !== 'completed') return;
  const project = await openProject(team, name);
  const task = board.byId.get(id);
  const landed = readNote(team.root, landingNote(id), landingSchema)?.work;
  const isLanded = landed && (await landedBefore(team.root, project, id, landed)) !== null;
  if (task) await clearAway(team.root, project, task, Date.now(), isLanded ? landed : null);
  for (const note of [checkedNote, landingNote, pushedNote, adoptedNote, offeredNote])
    writeNote(team.root, note(id), null);
}
