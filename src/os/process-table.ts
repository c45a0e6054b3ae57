// Questions about the machine's live processes.

import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readText } from './files.ts';
import { commonDirOf } from './git-operation.ts';
import { lookAt, MARK_VARIABLE, recordedTree } from './process-tree.ts';
import { processReader } from './read-processes.ts';

/** Does this process carry the mark of one that `runProcess` started in these `dirs`, or descend from one? */
export function ownsThisProcess(...dirs: string[]): boolean {
  const { ids, tree } = recordedTree(...dirs);
  if (ids.length === 0) return false;
  return ids.includes(process.env[MARK_VARIABLE] ?? '') || lookAt(tree).some(({ pid }) => pid === process.pid);
}

/** The git folder that all worktrees of the repository at `path` share. Found without git, which would be seen. */
function repositoryAt(path: string): string | null {
  const dotGit = join(path, '.git');
  if (statSync(dotGit, { throwIfNoEntry: false })?.isFile()) {
    return repositoryAt(resolve(path, (readText(dotGit) ?? '').replace('gitdir:', '').trim()));
  }
  const gitDir = [dotGit, path].find((dir) => ['objects', 'commondir'].some((name) => isGitFolder(dir, name)));
  if (gitDir !== undefined) return realpathSync(commonDirOf(gitDir));
  return dirname(path) === path ? null : repositoryAt(dirname(path));
}

function isGitFolder(dir: string, sign: string): boolean {
  return existsSync(join(dir, 'HEAD')) && existsSync(join(dir, sign));
}

/** These hold no lock. Editors and pagers keep some running for days, and a busy team always has one of the others. */
const ONLY_READS = [
  ...['log', 'show', 'blame', 'cat-file', 'fsmonitor--daemon', 'credential-cache--daemon'],
  ...['rev-parse', 'rev-list', 'ls-files', 'ls-tree', 'diff-tree', 'merge-base', 'show-ref', 'var'],
];

function worksIn(pid: number, repository: string): boolean {
  const args = processReader.argumentsOf(pid).slice(1);
  const command = args.find((arg, index) => !arg.startsWith('-') && !/^-[cC]$/.test(args[index - 1] ?? ''));
  if (ONLY_READS.includes(command ?? '')) return false;
  const cwd = processReader.folderOf(pid);
  if (cwd === null) return processReader.identityOf(pid) !== null;
  const named = args.flatMap((arg, index) =>
    args[index - 1] === '--git-dir' ? arg : (/^--git-dir=(.*)/.exec(arg)?.[1] ?? []),
  );
  return [cwd, ...named].some((path) => repositoryAt(resolve(cwd, path)) === repository);
}

/** Is a live git working in the repository of this folder, in any of its worktrees? True when that cannot be told. */
export function gitRunsIn(folder: string): boolean {
  try {
    const repository = repositoryAt(realpathSync(folder));
    const gits = processReader.list().filter(({ name }) => /^git(-|$)/.test(name));
    return repository === null || gits.some(({ pid }) => worksIn(pid, repository));
  } catch {
    return true;
  }
}
