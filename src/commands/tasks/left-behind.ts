// Tells an author what its submission would leave behind, while it can still mend that.
import * as z from 'zod/mini';
import { branchName, openRepository } from '../../forge/project.ts';
import { droppedUnder } from '../../forge/task-branch.ts';
import { changedOutput, ignoredOutput } from '../../job/output-folder.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { listSessions, readSession } from '../../store/local/sessions.ts';
import { toldNote } from '../../store/local/task-notes.ts';
import { readDelivered } from '../../store/local/worker-notes.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { branchOf, checkoutFolder } from '../../store/read/task-work.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { type Loose, leftBehind, type Unfinished, uncommittable, unfinished } from '../../task/unfinished.ts';

/** Refuses once for each thing, since a warning would come when the task is submitted already. */
function askOnce(root: string, id: string, names: string[], help: string[]): void {
  const told = new Set(readNote(root, toldNote(id), z.array(z.string())));
  if (names.every((name) => told.has(name))) return;
  writeNote(root, toldNote(id), names);
  throw new Refusal(`${id} is not submitted yet`, [...help, 'If none of that is work, call `done` again.'], 'conflict');
}

function askAbout(root: string, id: string, { ignored, shelved }: Loose): void {
  // A script does not read the answer, so each build's leavings would cost it a session.
  const runner = listSessions(root).find(({ task, mode }) => task === id && mode === 'work')?.engine?.runner;
  const isProgram = typeof runner === 'object' && 'command' in runner;
  askOnce(root, id, [...(isProgram ? [] : ignored), ...shelved], leftBehind({ ignored, shelved }));
}

/** For a branch that was made outside a session. */
export async function askAboutDropped(team: Team, task: Task): Promise<void> {
  // A project that is out of reach is the gate's to report.
  const project = isFinished(task) ? null : await localProjectFor(team, task).catch(() => null);
  if (project === null) return;
  const [branch, main] = [await branchOf(team.root, task), branchName(project)];
  const commits = await openRepository(project)
    .then((repository) => droppedUnder(repository, branch))
    .catch(() => []);
  askOnce(team.root, task.id, commits, [
    `${branch.name} begins with commits that were taken out of ${main}, so they will be left behind:`,
    ...commits.map((commit) => `  ${commit}`),
    `If they are this task's work, run \`git rebase --force-rebase ${main}\` on that branch, and deliver it again.`,
  ]);
}

/** Refuses what the gate would send back, and asks about what it would pass over. Returns a warning of that. */
export async function requireWholeWork(team: Team, task: Task): Promise<string | null> {
  const { root } = team;
  const refuse = (found: Unfinished | null): void => {
    if (found)
      throw new Refusal(`${task.id} is not submitted. ${found.headline}`, found.detail.split('\n'), 'conflict');
  };
  const delivered = readDelivered(root, task.id);
  const remote = delivered && readSession(root, delivered.session) ? delivered : null;
  if (remote?.fault) refuse({ headline: 'Its work did not reach the hub', detail: remote.fault });
  const project = await localProjectFor(team, task);
  if (project === null) {
    const [{ leftOut }, ignored] = await Promise.all([
      changedOutput(root, outputFolder(task.id), teamRedactor(root)),
      ignoredOutput(root, outputFolder(task.id)),
    ]);
    refuse(uncommittable(leftOut));
    return ignored.length > 0
      ? `The team's git ignores these, so they stay on this disk only: ${ignored.join(', ')}`
      : null;
  }
  const { looseEnds } = await import('../../job/checkout/unfinished.ts');
  // A project that is out of reach is the gate's to report.
  const loose = remote
    ? remote.loose
    : await looseEnds(project, checkoutFolder(root, project.name, task.id)).catch(() => null);
  refuse(loose && unfinished(loose));
  if (loose === null) return null;
  askAbout(root, task.id, loose);
  return leftBehind(loose).join('\n') || null;
}
