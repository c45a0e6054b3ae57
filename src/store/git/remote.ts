// The team's remote. Nothing here may be called under the team's lock, except `findRemote`.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { endMarked } from '../../os/end-processes.ts';
import { readText } from '../../os/files.ts';
import { type GitResult, tryGit } from '../../os/git.ts';
import { overRoute, type Route } from '../../os/git-route.ts';
import { Refusal } from '../../task/problem.ts';
import { resolveCommit } from './repository.ts';

export interface Remote {
  name: string;
  /** The branch there, and the ref that follows it here. */
  ref: string;
  tracking: string;
}

/** The branch's upstream, or else its namesake at origin or at the only remote. A bundle is a backup, not a remote. */
export async function findRemote(root: string): Promise<Remote | null> {
  // Every claim asks, and this spares a team with no remote the process.
  const own = readText(join(root, '.git/config'));
  if (own !== null && !/\[\s*(remote|include)|worktreeConfig/i.test(own)) return null;
  const { stdout } = await tryGit(root, ['config', '-z', '--get-regexp', '^(remote\\..*\\.url|branch\\..*)$']);
  const config = new Map(stdout.split('\0').map((entry) => [entry.split('\n')[0] ?? '', entry.split('\n')[1] ?? '']));
  const names = [...config].flatMap(([key, url]) =>
    url.endsWith('.bundle') ? [] : (/^remote\.(.*)\.url$/.exec(key)?.[1] ?? []),
  );
  if (names.length === 0) return null;
  const branch = (await tryGit(root, ['branch', '--show-current'])).stdout.trim();
  const upstream = config.get(`branch.${branch}.remote`);
  const name = [upstream, 'origin', names.length === 1 ? names[0] : undefined].find((it) => it && names.includes(it));
  if (name === undefined) return null;
  const ref = (name === upstream && config.get(`branch.${branch}.merge`)) || `refs/heads/${branch}`;
  return { name, ref, tracking: ref.replace(/^refs\/heads/, () => `refs/remotes/${name}`) };
}

export interface Reach {
  route: Route;
  timeoutMs: number;
}

/** Marked, so that an ssh which outlives a timeout can be ended too. */
async function overNetwork(root: string, args: string[], { route, timeoutMs }: Reach): Promise<GitResult> {
  const mark = randomUUID();
  try {
    return await overRoute(route, (env) =>
      tryGit(root, args, { timeoutMs, env: { ...env, CREWTAB_SYNC: mark, LC_ALL: 'C' } }),
    );
  } catch (error) {
    await endMarked('CREWTAB_SYNC', mark);
    throw error;
  }
}

const said = ({ stderr, stdout }: GitResult): string[] => `${stderr}${stdout}`.split('\n').filter(Boolean).slice(0, 8);

/** The remote branch's latest commit. Null if it has none yet. */
export async function fetchRemote(root: string, remote: Remote, reach: Reach): Promise<string | null> {
  const options = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  const result = await overNetwork(
    root,
    ['fetch', ...options, '--', remote.name, `+${remote.ref}:${remote.tracking}`],
    reach,
  );
  if (result.code === 0) return resolveCommit(root, remote.tracking);
  if (result.stderr.includes("couldn't find remote ref")) return null;
  throw new Refusal(`${remote.name} could not be reached`, said(result));
}

/** False if the remote has moved on since the fetch. */
export async function pushRemote(root: string, remote: Remote, commit: string, reach: Reach): Promise<boolean> {
  const result = await overNetwork(root, ['push', '--porcelain', '--', remote.name, `${commit}:${remote.ref}`], reach);
  if (result.code === 0 || result.stdout.includes('[rejected]')) return result.code === 0;
  throw new Refusal(`${remote.name} did not take the push`, said(result));
}
