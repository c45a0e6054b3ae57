// git's side of GitHub. crewtab keeps its own copy of the branch there, so the user's branch and checkout never move.
import type { GitResult } from '../../os/git.ts';
import { overRoute } from '../../os/git-route.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { FETCH_LFS, usesLfs } from '../lfs.ts';
import type { GitHubTarget } from '../project.ts';
import { gitIn, resolveNames } from '../project-git.ts';
import type { GitHubAccess } from './access.ts';
import type { Pull } from './pulls.ts';

export interface Remote {
  /** The project's folder. */
  path: string;
  github: GitHubTarget;
  access: GitHubAccess;
}

const mirrorOf = ({ remote, base }: GitHubTarget): string => `crewtab/${remote}/${base}`;

/** The name of the copy. Until the first fetch it starts from what the repository knows. */
export async function openMirror(path: string, github: GitHubTarget): Promise<string> {
  const git = gitIn(path);
  const mirror = mirrorOf(github);
  const names = [`refs/heads/${mirror}`, `refs/remotes/${github.remote}/${github.base}`, `refs/heads/${github.base}`];
  const [existing, tracked, local] = await resolveNames(git, names).catch(() => []);
  const start = tracked ?? local;
  if (!existing && start) await git.attempt(['update-ref', `refs/heads/${mirror}`, start, '']);
  return mirror;
}

/** The token is in git's environment only, is offered to GitHub's host only, and no other helper gets to store it. */
function signIn({ github, access: { token } }: Remote): { args: string[]; env: Record<string, string> } {
  if (token === undefined) return { args: [], env: {} };
  const key = `credential.${new URL(github.api_url).origin.replace('://api.', '://')}.helper`;
  const helper = '!f() { echo username=x-access-token; echo "password=$CREWTAB_GITHUB_TOKEN"; }; f';
  return { args: ['-c', `${key}=`, '-c', `${key}=${helper}`], env: { CREWTAB_GITHUB_TOKEN: token } };
}

export type RunGit = (args: string[], env: Record<string, string>) => Promise<GitResult>;

export function reachRemote(remote: Remote, command: string[], run: RunGit): Promise<GitResult> {
  const { args, env } = signIn(remote);
  return overRoute(remote.access, (variables) => run([...args, ...command], { ...variables, ...env }));
}

async function ask(remote: Remote, command: string[], timeoutMs: number): Promise<string> {
  const run: RunGit = (args, env) => gitIn(remote.path).attempt(args, { env, timeoutMs });
  for (let attempt = 1; ; attempt++) {
    const { code, stdout, stderr } = await reachRemote(remote, command, run);
    if (code === 0) return stdout;
    // Two sessions may fetch in the same instant.
    if (attempt === 3 || !/cannot lock ref|unable to update local ref/.test(stderr)) {
      throw new Refusal(`git ${command[0]} failed for ${remote.github.remote}`, (stderr || stdout).trim().split('\n'));
    }
  }
}

async function transfer(remote: Remote, verb: 'fetch' | 'push', flags: string[], refspec: string): Promise<void> {
  await ask(remote, [verb, '--quiet', ...flags, '--', remote.github.remote, refspec], 5 * MINUTE);
}

const FETCH_FLAGS = ['--no-tags', '--no-write-fetch-head', '--refmap='];

/** Git LFS moves its files from a hook and a filter, and neither runs here. Only here does it have the token. */
async function transferLfs(remote: Remote, command: string[], commit: string): Promise<void> {
  if (await usesLfs(gitIn(remote.path), commit))
    await ask(remote, ['lfs', ...command, remote.github.remote, commit], 15 * MINUTE);
}

export async function fetchBase(remote: Remote): Promise<void> {
  const mirror = `refs/heads/${mirrorOf(remote.github)}`;
  await transfer(remote, 'fetch', FETCH_FLAGS, `+refs/heads/${remote.github.base}:${mirror}`);
  await transferLfs(remote, FETCH_LFS, mirror);
}

/** Fetches a pull request's commits. GitHub keeps this ref after the branch is deleted. */
export async function fetchPull(remote: Remote, { number, head }: Pull): Promise<void> {
  await transfer(remote, 'fetch', FETCH_FLAGS, `refs/pull/${number}/head`);
  await transferLfs(remote, FETCH_LFS, head.sha);
}

/** It replaces only the commit `over`, since a person may have added to the branch. */
export async function pushBranch(remote: Remote, commit: string, branch: string, over: string | null): Promise<void> {
  // GitHub refuses a pointer to an object that it lacks.
  await transferLfs(remote, ['push'], commit);
  const ref = `refs/heads/${branch}`;
  const lease = over === null ? [] : [`--force-with-lease=${ref}:${over}`];
  return transfer(remote, 'push', ['--no-follow-tags', ...lease], `${commit}:${ref}`);
}

/** Where GitHub has the branch. Null if it has none. */
export async function remoteBranchTip(remote: Remote, branch: string): Promise<string | null> {
  const listed = await ask(remote, ['ls-remote', '--', remote.github.remote, `refs/heads/${branch}`], MINUTE);
  return /^\w+/.exec(listed)?.[0] ?? null;
}

/** Only if it is still at `commit`. */
export function deleteRemoteBranch(remote: Remote, commit: string, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  return transfer(remote, 'push', ['--no-follow-tags', `--force-with-lease=${ref}:${commit}`], `:${ref}`);
}
