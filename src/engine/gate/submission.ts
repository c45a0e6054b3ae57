import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { treesOf } from '../../forge/changes.ts';
import { scrubHistory } from '../../forge/leaks.ts';
import { checkProject, type Project } from '../../forge/project.ts';
import { branchTip, saveWork } from '../../forge/worktree.ts';
import { fingerprint, outputExcess, outputFiles } from '../../job/output-folder.ts';
import type { Work } from '../../schedule/gate.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { taskBranch, worktreeFolder } from '../../store/read/projects.ts';
import type { Team } from '../../store/read/team.ts';
import { agentIdentity } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { workMessage } from '../session/collect-work.ts';
import { knownSecrets, outsideRole, screenChange } from './screen.ts';
import { tierWithoutCode } from './tier.ts';

export interface Submission extends Work {
  project: Project | null;
}

export async function readSubmission(team: Team, task: Task, project: Project | null): Promise<Submission> {
  if (project === null) {
    const folder = join(team.root, outputFolder(task.id));
    const tier = tierWithoutCode(team.settings);
    return {
      project,
      commit: fingerprint(folder),
      hasCode: false,
      tier,
      objection:
        (await outputExcess(team.root, outputFolder(task.id))) ?? (await outsideRole(team, task, outputFiles(folder))),
    };
  }
  const unusable = await checkProject(project);
  if (unusable !== null) throw new Refusal(unusable);
  const dir = worktreeFolder(team.root, project.name, task.id);
  const branch = taskBranch(task.id);
  const [author, message] = [agentIdentity(task.agent), workMessage(task.id, task.title)];
  const saved = existsSync(dir)
    ? (await saveWork(dir, branch, author, message)).commit
    : await branchTip(project, branch);
  if (saved === null)
    return { project, commit: NO_COMMIT, hasCode: false, tier: tierWithoutCode(team.settings), objection: null };

  const screened = await screenChange(team, task, project, await treesOf(project, saved));
  const work = { branch, commit: saved, author, message };
  const commit = screened.objection === null ? await scrubHistory(project, work, knownSecrets(team)) : saved;
  return { project, commit, ...screened };
}
