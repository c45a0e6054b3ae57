import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readText } from '../../os/files.ts';
import { git, tryGit } from '../../os/git.ts';
import { operationIn, plainTip } from '../../os/git-operation.ts';
import { Refusal } from '../../task/problem.ts';
import { RUN } from '../files/layout.ts';
import { readNote, writeNote } from '../local/notes.ts';

export interface Identity {
  name: string;
  email: string;
}

/** The git repository that holds the team. */
export interface Repository {
  root: string;
  gitDir: string;
  /** The team's folder from the repository's top, with its slash. Empty at the top. */
  prefix: string;
}

export async function locateRepository(root: string): Promise<Repository> {
  const { code, stdout, stderr } = await tryGit(root, ['rev-parse', '--absolute-git-dir', '--show-prefix']);
  if (code !== 0)
    throw new Refusal(`${root} is not in a usable git repository`, [stderr.trim(), 'crewtab init makes one.']);
  const [gitDir = '', prefix = ''] = stdout.split('\n');
  return { root, gitDir, prefix };
}

/** Without a process, for a team that has its repository to itself. Whether git can use it shows at the first call. */
export function ownRepository(root: string): Repository | null {
  const gitDir = join(root, '.git');
  return existsSync(join(gitDir, 'HEAD')) ? { root, gitDir, prefix: '' } : null;
}

export function topFolder({ root, prefix }: Repository): string {
  return join(root, prefix.replace(/[^/]+/g, '..'));
}

/** Null until the first write in this clone. */
export const homeBranch = (root: string): string | null => readNote(root, 'branch', z.string());

/** On another branch the queues are another day's: finished work would run again, and the commits be left behind. */
export async function requireHomeBranch({ root, gitDir }: Repository): Promise<void> {
  const operation = await operationIn(gitDir);
  if (operation !== null) {
    throw new Refusal(`A git ${operation} is in progress in ${root}`, [`Finish it, or run git ${operation} --abort.`]);
  }
  const home = homeBranch(root);
  // This spares most writes a process.
  if (home !== null && readText(join(gitDir, 'HEAD')) === `ref: refs/heads/${home}\n`) return;
  const branch = await git(root, ['branch', '--show-current']);
  if (branch === '')
    throw new Refusal(`${root} is on a detached HEAD`, [`Go back to a branch: git switch ${home ?? 'main'}`]);
  if (branch === home) return;
  if (home !== null && (await tryGit(root, ['show-ref', '--verify', `refs/heads/${home}`])).code === 0) {
    const help = [
      `Go back with git switch ${home}.`,
      `To move the team to ${branch} for good, delete ${RUN}/branch.json.`,
    ];
    throw new Refusal(`The team lives on the branch ${home}, but ${branch} is checked out`, help);
  }
  writeNote(root, 'branch', branch);
}

/** Null if git does not know who the user is. */
export async function configuredIdentity(root: string, as: 'AUTHOR' | 'COMMITTER'): Promise<Identity | null> {
  const [, name, email] = /^(.*) <(.*)> /.exec((await tryGit(root, ['var', `GIT_${as}_IDENT`])).stdout) ?? [];
  return name && email !== undefined ? { name, email } : null;
}

export function loginIdentity(): Identity {
  const { username } = userInfo();
  return { name: username, email: `${username}@localhost` };
}

export async function personIdentity(root: string, as: 'AUTHOR' | 'COMMITTER'): Promise<Identity> {
  return (await configuredIdentity(root, as)) ?? loginIdentity();
}

/** The paths, from the team's root, that match and differ from HEAD. */
export async function uncommittedPaths({ root, prefix }: Repository, pathspecs: string[]): Promise<string[]> {
  const status = ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames'];
  const list = async (): Promise<string[]> =>
    (await git(root, [...status, '--', ...pathspecs])).split('\0').filter(Boolean);
  const pathOf = (entry: string): string => entry.slice(3 + prefix.length);
  let entries = await list();
  // A hook that rewrote a file in the last commit leaves the index behind both it and the file, which is no edit.
  const twice = entries.filter((entry) => /^[AM]M/.test(entry)).map(pathOf);
  if (twice.length > 0) {
    await tryGit(root, ['--literal-pathspecs', 'reset', '--quiet', '--', ...twice]);
    entries = await list();
  }
  return [...new Set(entries.map(pathOf))];
}

/** A file's text at a commit, as a checkout would write it. Null if it was not there. */
export async function textAt(root: string, commit: string, path: string): Promise<string | null> {
  const { code, stdout } = await tryGit(root, ['cat-file', '--filters', `${commit}:./${path}`]);
  return code === 0 ? stdout : null;
}

export async function resolveCommit(root: string, name: string): Promise<string | null> {
  return (await tryGit(root, ['rev-parse', '--verify', '--quiet', `${name}^{commit}`])).stdout.trim() || null;
}

/** Null before the first commit. */
export async function headCommit(root: string): Promise<string | null> {
  const gitDir = join(root, '.git');
  const [, branch] = /^ref: refs\/heads\/(.+)/.exec(readText(join(gitDir, 'HEAD')) ?? '') ?? [];
  return (branch && plainTip(gitDir, branch)) || resolveCommit(root, 'HEAD');
}
