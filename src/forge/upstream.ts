// The branch that a project's own branch follows, where colleagues push. Nothing here forces, merges or rebases.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { overRoute, type Route } from '../os/git-route.ts';
import { MINUTE } from '../task/time.ts';
import { land } from './land.ts';
import { FETCH_LFS, usesLfs } from './lfs.ts';
import { openRepository, type Project } from './project.ts';
import { type Git, isAncestor } from './project-git.ts';

export interface Upstream {
  /** As in origin/main. */
  name: string;
  remote: string;
  /** Its ref on the remote, and the ref that keeps track of that here. */
  theirs: string;
  tracking: string;
}

/** `held`: the branch is behind, and cannot be moved just now. */
export type Following = { kind: 'level' | 'diverged' } | { kind: 'held' | 'unreachable'; reason: string };

export async function upstreamOf(project: Project): Promise<Upstream | null> {
  const { git } = await openRepository(project);
  const format = '--format=%(upstream:short)%00%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)';
  const [name, remote, theirs, tracking] = await git.list(['for-each-ref', format, `refs/heads/${project.branch}`]);
  return name && remote && theirs && tracking ? { name, remote, theirs, tracking } : null;
}

/** What went wrong, or null. */
async function transfer(git: Git, route: Route, args: string[], timeoutMs: number): Promise<string | null> {
  for (let attempt = 1; ; attempt++) {
    const result = await overRoute(route, (env) => git.attempt(args, { env, timeoutMs })).catch(() => ({
      code: 1,
      stderr: 'It did not answer in time',
    }));
    if (result.code === 0) return null;
    // Two sessions may fetch in the same instant.
    if (attempt === 3 || !/cannot lock ref|unable to update local ref/.test(result.stderr)) return result.stderr.trim();
  }
}

/** Fetches, and fast-forwards the branch if it is behind. */
export async function follow(
  project: Project,
  { remote, theirs, tracking }: Upstream,
  route: Route,
): Promise<Following> {
  const { git } = await openRepository(project);
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--refmap='];
  const reason =
    remote === '.'
      ? null
      : await transfer(git, route, ['fetch', ...flags, '--', remote, `+${theirs}:${tracking}`], MINUTE);
  if (reason !== null) return { kind: 'unreachable', reason };
  const [{ tip }, newest] = await Promise.all([openRepository(project), git.run(['rev-parse', '--verify', tracking])]);
  if (await isAncestor(git, newest, tip)) return { kind: 'level' };
  if (!(await isAncestor(git, tip, newest))) return { kind: 'diverged' };
  // A checkout that lacks one of these files tries again, and says why.
  if (await usesLfs(git, newest)) await transfer(git, route, ['lfs', ...FETCH_LFS, remote, newest], 15 * MINUTE);
  const landing = await land(project, tip, newest);
  if (landing.kind === 'landed') return { kind: 'level' };
  return { kind: 'held', reason: landing.kind === 'waiting' ? landing.reason : `${project.branch} has just moved.` };
}

/** What went wrong, or null. */
export async function push(project: Project, { remote, theirs }: Upstream, route: Route): Promise<string | null> {
  const { git, common, tip } = await openRepository(project);
  // Git LFS uploads from a hook, and no hook runs here.
  const hasLfsFiles = existsSync(join(common, 'lfs/objects'));
  return (
    (hasLfsFiles ? await transfer(git, route, ['lfs', 'push', remote, tip], 15 * MINUTE) : null) ??
    (await transfer(git, route, ['push', '--quiet', '--no-follow-tags', '--', remote, `${tip}:${theirs}`], 5 * MINUTE))
  );
}
