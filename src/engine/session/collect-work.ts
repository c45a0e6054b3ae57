import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitIn, pathsBetween } from '../../forge/project-git.ts';
import { saveCheckout } from '../../job/checkout/save.ts';
import type { SavedWork } from '../../job/job.ts';
import { changedOutput, fingerprint } from '../../job/output-folder.ts';
import { LOCAL, outputFolder } from '../../store/files/layout.ts';
import { readSession, type Session } from '../../store/local/sessions.ts';
import { readDelivered } from '../../store/local/worker-notes.ts';
import { openProject } from '../../store/read/projects.ts';
import { checkoutFolder, savingOf } from '../../store/read/task-work.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { messageOf } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { readStart } from './result.ts';

export interface CollectedWork {
  /** The session changed the tree. */
  progress: boolean;
  /** All that the task has changed so far. */
  changed: string[];
  /** Output to commit with the team's files. */
  output: string[];
  warnings: string[];
  /** What the agent wrote as its checkpoint inside its checkout. */
  checkpoint?: string | null;
}

const NO_WORK: CollectedWork = { progress: false, changed: [], output: [], warnings: [] };

const DELETED: string = `${LOCAL}/ was deleted, so the task resumes from the work that was last saved`;

async function collectOutput(root: string, id: string, before: string): Promise<CollectedWork> {
  const folder = outputFolder(id);
  const { commit, leftOut } = await changedOutput(root, folder, teamRedactor(root));
  const progress = fingerprint(join(root, folder)) !== before;
  return { progress, changed: commit, output: commit, warnings: leftOut.map((file) => `Not committed: ${file}`) };
}

/** What a work session changed. What its job has not `saved` is committed now, so no process may be alive. */
export async function collectWork(
  team: Team,
  session: Session,
  task: Task | undefined,
  saved: SavedWork | null = null,
): Promise<CollectedWork> {
  const { root } = team;
  const start = readStart(root, session.id);
  if (session.mode !== 'work') return NO_WORK;
  const isForgotten = readSession(root, session.id) === null;
  if (isForgotten && session.project !== null && !existsSync(checkoutFolder(root, session.project, session.task)))
    return { ...NO_WORK, warnings: [DELETED] };
  if (start === null) return NO_WORK;
  try {
    if (session.project === null) return await collectOutput(root, session.task, start.tree);
    const dir = checkoutFolder(root, session.project, session.task);
    const delivered = readDelivered(root, session.task);
    const isRemote = delivered?.session === session.id;
    if (!isRemote && !existsSync(dir)) return { ...NO_WORK, warnings: ['The checkout is gone'] };
    const project = await openProject(team, session.project);
    const work = isRemote
      ? delivered.saved
      : (saved ?? (task && (await saveCheckout(project, dir, await savingOf(root, task)))));
    if (!work) return NO_WORK;
    const { base, tree, left, checkpoint } = work;
    const warnings = [
      ...left.submodules.map((path) => `Not committed: changes in the submodule ${path}`),
      ...left.ignored.map((path) => `Not committed: ${path} (git ignores it)`),
    ];
    const changed = await pathsBetween(gitIn(project.path), base, tree);
    return { progress: tree !== start.tree, changed, output: [], warnings, checkpoint };
  } catch (error) {
    // The files stay where they are, and the next session or the gate saves them.
    return { ...NO_WORK, warnings: [`The work could not be committed yet: ${messageOf(error)}`] };
  }
}
