// The repository that a team works on, and the place beside it where that team goes.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { listFolder } from '../os/files.ts';
import { realPath } from '../os/folders.ts';
import { git, tryGit } from '../os/git.ts';
import { Refusal } from '../task/problem.ts';

/** The top of the main worktree. Null outside a repository, where it ignores the folder, and in one of dotfiles. */
export async function repositoryAround(folder: string): Promise<string | null> {
  let near = folder;
  while (!existsSync(near)) near = dirname(near);
  const args = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-toplevel'];
  const found = await tryGit(near, args, { env: { LC_ALL: 'C' } });
  if (found.stderr.includes('not a git repository (or any')) return null;
  if (found.code !== 0) throw new Refusal(`git cannot work in ${near}`, found.stderr.trim().split('\n'));
  const [common = '', top = ''] = found.stdout.split('\n');
  if (top === realPath(homedir())) return null;
  if (folder !== top && (await tryGit(top, ['check-ignore', '--quiet', `${folder}/`])).code === 0) return null;
  return basename(common) === '.git' ? dirname(common) : top;
}

export const besideCode = (top: string): string => `${top}-team`;

/** `usage` is the command that names another folder. */
export async function requireFreeFolder(folder: string, usage: string): Promise<void> {
  const help = [`Name another folder for the team: ${usage}`];
  // A first try whose commit failed leaves these.
  const isEmpty = listFolder(folder).every((name) => name === '.git' || name === '.crewtab');
  if (!isEmpty) throw new Refusal(`${folder} is there already, and is not empty`, help);
  const around = await repositoryAround(folder);
  if (around !== null && around !== folder) throw new Refusal(`${folder} is inside the repository ${around}`, help);
}

/** Who the owner is may be set for the code's repository alone. */
export async function carryIdentity(code: string, root: string): Promise<void> {
  for (const key of ['user.name', 'user.email']) {
    const [there, here] = await Promise.all([code, root].map((folder) => tryGit(folder, ['config', key])));
    if (there?.code === 0 && there.stdout !== here?.stdout) await git(root, ['config', key, there.stdout.trimEnd()]);
  }
}
