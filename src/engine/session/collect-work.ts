import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { changedPaths } from '../../forge/changes.ts';
import { saveWork } from '../../forge/worktree.ts';
import type { SavedWork } from '../../job/job.ts';
import { changedOutput, fingerprint } from '../../job/output-folder.ts';
import { removePlaceholders } from '../../job/runners/placeholders.ts';
import { LOCAL, outputFolder } from '../../store/files/layout.ts';
import { readSession, type Session } from '../../store/local/sessions.ts';
import { openProject, taskBranch, worktreeFolder } from '../../store/read/projects.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { agentIdentity } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { messageOf } from '../../task/problem.ts';
import { readResult, readStart } from './result.ts';

export interface CollectedWork {
  /** The session changed the tree. */
  progress: boolean;
  /** All that the task has changed so far. */
  changed: string[];
  /** Output to commit with the team's files. */
  output: string[];
  warnings: string[];
}

const NO_WORK: CollectedWork = { progress: false, changed: [], output: [], warnings: [] };

const DELETED: string = `${LOCAL}/ was deleted, and with it what this session had changed in its worktree`;

export function workMessage(id: string, title: string | undefined): string {
  return `${id}: ${oneLine(title ?? 'work in progress', 100)}\n\nTask: ${id}\n`;
}

async function collectOutput(root: string, id: string, before: string): Promise<CollectedWork> {
  const folder = outputFolder(id);
  removePlaceholders(join(root, folder));
  const { commit, leftOut } = await changedOutput(root, folder, teamRedactor(root));
  const progress = fingerprint(join(root, folder)) !== before;
  return { progress, changed: commit, output: commit, warnings: leftOut.map((file) => `Not committed: ${file}`) };
}

/** What a work session changed. What its job has not `saved` is committed now, so no process may be alive. */
export async function collectWork(
  team: Team,
  session: Session,
  title: string | undefined,
  saved: SavedWork | null = null,
): Promise<CollectedWork> {
  const { root } = team;
  const start = readStart(root, session.id);
  if (session.mode !== 'work') return NO_WORK;
  const isForgotten = readSession(root, session.id) === null;
  if (isForgotten && session.project !== null && !existsSync(worktreeFolder(root, session.project, session.task)))
    return { ...NO_WORK, warnings: [DELETED] };
  if (start === null) return NO_WORK;
  try {
    if (session.project === null) return await collectOutput(root, session.task, start.tree);
    const dir = worktreeFolder(root, session.project, session.task);
    if (!existsSync(dir)) return { ...NO_WORK, warnings: ['The worktree is gone'] };
    if (readResult(root, session.id).ending.kind === 'crashed') removePlaceholders(dir);
    // Saved first, so that a project which has left the settings still keeps its work.
    const message = workMessage(session.task, title);
    const { commit, tree, unsaved } =
      saved ?? (await saveWork(dir, taskBranch(session.task), agentIdentity(session.agent), message));
    const changed = await changedPaths(await openProject(team, session.project), commit);
    const warnings = unsaved.map((path) => `Not committed: changes in the submodule ${path}`);
    return { progress: tree !== start.tree, changed, output: [], warnings };
  } catch (error) {
    // The files stay where they are, and the next session or the gate saves them.
    return { ...NO_WORK, warnings: [`The work could not be committed yet: ${messageOf(error)}`] };
  }
}
