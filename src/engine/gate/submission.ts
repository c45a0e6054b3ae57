import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { addsConflictMarkers, changedPaths } from '../../forge/changes.ts';
import { screenWork } from '../../forge/leaks.ts';
import { checkProject, type Project } from '../../forge/project.ts';
import { branchTip, saveWork } from '../../forge/worktree.ts';
import { fingerprint, outputFiles } from '../../job/output-folder.ts';
import { tryGit } from '../../os/git.ts';
import { leakableSecrets } from '../../os/redact.ts';
import type { Work } from '../../schedule/gate.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { taskBranch, worktreeFolder } from '../../store/read/projects.ts';
import { dotenv, type Team } from '../../store/read/team.ts';
import { agentIdentity } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import { GUARDED_PATHS, NO_COMMIT, type Tier, tierOf } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { workMessage } from '../session/collect-work.ts';

export interface Submission extends Work {
  project: Project | null;
}

function objection(headline: string, paths: string[]): Submission['objection'] {
  return paths.length === 0
    ? null
    : { headline: `${headline}: ${paths.slice(0, 5).join(', ')}`, detail: paths.join('\n') };
}

async function outsideRole(team: Team, task: Task, paths: string[]): Promise<Submission['objection']> {
  const allowed = team.roles.get(task.agent)?.paths;
  if (allowed === undefined) return null;
  const isAllowed = (await import('../../team/globs.ts')).globMatcher(allowed);
  return objection(
    `It changes paths outside ${task.agent}'s role (${allowed.join(', ')})`,
    paths.filter((path) => !isAllowed(path)),
  );
}

async function tierFor({ settings: { review } }: Team, paths: string[]): Promise<Tier> {
  if (review === 'none') return 1;
  const { globMatcher } = await import('../../team/globs.ts');
  // Whoever writes these instructs every later agent, so they never merge unread.
  const isGuide = globMatcher(['**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override}.md', '**/{.claude,.codex}/**'], {
    nocase: true,
  });
  const isTier1 = globMatcher(review.tier1);
  const isTier3 = globMatcher([...GUARDED_PATHS, ...review.tier3], { nocase: true });
  return tierOf(paths, (path) => isTier1(path) && !isGuide(path), isTier3);
}

export async function readSubmission(team: Team, task: Task, project: Project | null): Promise<Submission> {
  if (project === null) {
    const folder = join(team.root, outputFolder(task.id));
    const tier = await tierFor(team, []);
    return {
      project,
      commit: fingerprint(folder),
      hasCode: false,
      tier,
      objection: await outsideRole(team, task, outputFiles(folder)),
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
    return { project, commit: NO_COMMIT, hasCode: false, tier: await tierFor(team, []), objection: null };

  const secrets = leakableSecrets(process.env, dotenv(team.root));
  const { commit, leaking } = await screenWork(project, { branch, commit: saved, author, message }, secrets);
  const [fromTop, marked, { stdout }] = await Promise.all([
    changedPaths(project, commit),
    addsConflictMarkers(project, commit),
    tryGit(project.path, ['rev-parse', '--show-prefix']),
  ]);
  // Globs are written from the project's folder, which may lie below the repository's top.
  const paths = fromTop.map((path) => posix.relative(`/${stdout.trim()}`, `/${path}`));
  const teamFiles = fromTop.filter((path) =>
    project.teamPaths.some((own) => `${path}/`.toLowerCase().startsWith(`${own}/`.toLowerCase())),
  );
  return {
    project,
    commit,
    hasCode: paths.length > 0,
    tier:
      paths.some((path) => path.startsWith('../')) && team.settings.review !== 'none' ? 3 : await tierFor(team, paths),
    objection:
      objection("It changes the team's own files", teamFiles) ??
      objection("It puts one of the team's secrets into", leaking) ??
      objection('It leaves conflict markers in', marked) ??
      (await outsideRole(team, task, paths)),
  };
}
