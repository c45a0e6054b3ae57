// forge/: a project's git: a task's branch, what it changed, and merging. It knows nothing of tasks, and may import os/.
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { plainTip } from '../os/git-operation.ts';
import { gitVersion, isOlder, OLDEST_GIT } from '../os/versions.ts';
import { messageOf, Refusal } from '../task/problem.ts';
import type { GitHubSettings } from '../team/settings.ts';
import { type Git, gitIn } from './project-git.ts';

export type { Author } from './project-git.ts';

export interface Project {
  name: string;
  /** Absolute. It may be a subfolder of a repository, or a bare one. */
  path: string;
  branch: string;
  setup: string[];
  /** Globs of all the files that the setup reads, if the owner has said. */
  setup_inputs?: string[] | undefined;
  /** Ignored files that each checkout gets, from `path`. */
  copy: string[];
  checks: string[];
  ports: number[];
  network: string[];
  parallel_checks: boolean;
  /** If it merges there. `branch` is then crewtab's own copy of GitHub's branch `base`. */
  github?: GitHubTarget | undefined;
}

export type GitHubTarget = GitHubSettings & { base: string };

/** The branch as the user knows it. */
export function branchName({ branch, github }: Project): string {
  return github?.base ?? branch;
}

export interface Repository {
  /** Runs at the top, so that every path is from there. */
  git: Git;
  top: string;
  /** The git folder that all worktrees share. */
  common: string;
  /** From the top to the project. */
  subfolder: string;
  /** The project's branch, and the commit that it is at. */
  branch: string;
  tip: string;
}

/** By the project's path. A hand-off asks some twenty times, and only the tip can have changed. */
const opened = new Map<string, Repository>();

function reopen(path: string, branch: string): Repository | null {
  const known = opened.get(path);
  const isThere = known && realpathSync(path) === resolve(known.top, known.subfolder);
  if (!isThere || (known.subfolder !== '' && existsSync(join(path, '.git')))) return null;
  const tip = plainTip(known.common, branch);
  return tip === null ? null : { ...known, branch, tip };
}

export async function openRepository({
  name,
  path,
  branch,
}: Pick<Project, 'name' | 'path' | 'branch'>): Promise<Repository> {
  const mendPath = `Correct projects.${name}.path in crewtab.yaml`;
  if (!existsSync(path)) throw new Refusal(`Project ${name}: there is no folder ${path}`, [`${mendPath}.`]);
  const again = reopen(path, branch);
  if (again !== null) return again;
  const questions = ['--path-format=absolute', '--git-common-dir', '--show-prefix', '--verify', '--quiet'];
  const { code, stdout, stderr } = await gitIn(path).attempt(['rev-parse', ...questions, `refs/heads/${branch}^0`]);
  const [common = '', subfolder = '', tip = ''] = stdout.split('\n');
  if (common === '') {
    throw new Refusal(`Project ${name}: git cannot use ${path}`, [
      ...stderr.trim().split('\n'),
      `${mendPath}, or run git init there and make a first commit.`,
    ]);
  }
  if (code !== 0) {
    const branches = await gitIn(path).run(['for-each-ref', '--count=8', '--format=%(refname:short)', 'refs/heads/*']);
    throw new Refusal(`Project ${name}: ${path} has no branch ${branch}`, [
      branches === ''
        ? 'Make a first commit there.'
        : `Set projects.${name}.branch in crewtab.yaml to one that it has: ${branches.replaceAll('\n', ', ')}`,
    ]);
  }
  const top = resolve(realpathSync(path), subfolder.replace(/[^/]+/g, '..'));
  const repository = { git: gitIn(top), top, common: realpathSync(common), subfolder, branch, tip };
  opened.set(path, repository);
  return repository;
}

/** Why the project cannot be used, with the way out. Null if it can. */
export async function checkProject(project: Project): Promise<string | null> {
  try {
    const version = await gitVersion();
    if (isOlder(version, OLDEST_GIT)) {
      throw new Refusal(`Project ${project.name}: git version ${version} cannot merge without a checkout`, [
        `Install git ${OLDEST_GIT} or later.`,
      ]);
    }
    const { git, subfolder, tip } = await openRepository(project);
    const args = ['rev-parse', '--verify', '--quiet', `${tip}:${subfolder}`];
    if (subfolder === '' || (await git.attempt(args, { about: [tip] })).code === 0) return null;
    throw new Refusal(`Project ${project.name}: nothing in ${project.path} is committed on ${project.branch}`, [
      'Commit its files, or run git init there to make it a repository of its own.',
    ]);
  } catch (error) {
    return messageOf(error);
  }
}
