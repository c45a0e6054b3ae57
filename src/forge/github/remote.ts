// git's side of GitHub. crewtab keeps its own copy of the branch there, so the user's branch and checkout never move.
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import type { GitHubTarget } from '../project.ts';
import { gitIn, resolveNames } from '../project-git.ts';

export interface Remote {
  /** The project's folder. */
  path: string;
  github: GitHubTarget;
  token: string | undefined;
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
function signIn({ github, token }: Remote): { args: string[]; env: Record<string, string> } {
  if (token === undefined) return { args: [], env: {} };
  const key = `credential.${new URL(github.api_url).origin.replace('://api.', '://')}.helper`;
  const helper = '!f() { echo username=x-access-token; echo "password=$CREWTAB_GITHUB_TOKEN"; }; f';
  return { args: ['-c', `${key}=`, '-c', `${key}=${helper}`], env: { CREWTAB_GITHUB_TOKEN: token } };
}

async function transfer(remote: Remote, verb: 'fetch' | 'push', flags: string[], refspec: string): Promise<void> {
  const { args, env } = signIn(remote);
  const command = [...args, verb, '--quiet', ...flags, '--', remote.github.remote, refspec];
  for (let attempt = 1; ; attempt++) {
    const { code, stderr } = await gitIn(remote.path).attempt(command, { env, timeoutMs: 5 * MINUTE });
    if (code === 0) return;
    // Two sessions may fetch in the same instant.
    if (attempt === 3 || !/cannot lock ref|unable to update local ref/.test(stderr)) {
      throw new Refusal(`git ${verb} failed for ${remote.github.remote}`, stderr.trim().split('\n'));
    }
  }
}

const FETCH_FLAGS = ['--no-tags', '--no-write-fetch-head', '--refmap='];

export function fetchBase(remote: Remote): Promise<void> {
  const { github } = remote;
  return transfer(remote, 'fetch', FETCH_FLAGS, `+refs/heads/${github.base}:refs/heads/${mirrorOf(github)}`);
}

/** Fetches a pull request's commits. GitHub keeps this ref after the branch is deleted. */
export function fetchPull(remote: Remote, number: number): Promise<void> {
  return transfer(remote, 'fetch', FETCH_FLAGS, `refs/pull/${number}/head`);
}

/** It replaces only the commit `over`, since a person may have added to the branch. */
export function pushBranch(remote: Remote, commit: string, branch: string, over: string | null): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const lease = over === null ? [] : [`--force-with-lease=${ref}:${over}`];
  return transfer(remote, 'push', ['--no-follow-tags', ...lease], `${commit}:${ref}`);
}

/** Where GitHub has the branch. Null if it has none, or cannot be asked. */
export async function remoteBranchTip(remote: Remote, branch: string): Promise<string | null> {
  const { args, env } = signIn(remote);
  const command = [...args, 'ls-remote', '--', remote.github.remote, `refs/heads/${branch}`];
  return /^\w+/.exec((await gitIn(remote.path).attempt(command, { env, timeoutMs: MINUTE })).stdout)?.[0] ?? null;
}

/** Only if it is still at `commit`. */
export function deleteRemoteBranch(remote: Remote, commit: string, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  return transfer(remote, 'push', ['--no-follow-tags', `--force-with-lease=${ref}:${commit}`], `:${ref}`);
}
