import { join } from 'node:path';
import { openWorktree, saveWork } from '../../src/forge/worktree.ts';
import { readText } from '../../src/os/files.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';

export const SAGE = { name: 'sage', email: 'sage@example.com' };
export const BRANCH = 'crewtab/TASK-1';

/** git as a person or an agent runs it. The repository itself has no identity. */
export function gitAs(dir, ...args) {
  return git(dir, '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', ...args);
}

export function commitFiles(dir, files) {
  writeFiles(dir, files);
  git(dir, 'add', '-f', ...Object.keys(files));
  gitAs(dir, 'commit', '-m', 'Edit');
  return git(dir, 'rev-parse', 'HEAD');
}

export const read = (dir, path) => readText(join(dir, path));
export const filesOf = (dir, commit) => git(dir, 'ls-tree', '-r', '--name-only', commit).split('\n');

/** A project, and a task's open worktree. */
export async function site(files = {}) {
  const root = scratch();
  const path = makeRepository(join(root, 'my site'), {
    'a.txt': 'a\n',
    'b.txt': 'b\n',
    '.gitignore': '*.log\n',
    ...files,
  });
  git(path, 'config', '--remove-section', 'user');
  git(path, 'config', 'user.useConfigOnly', 'true');
  const project = { name: 'site', path, branch: 'main', setup: [], checks: [], teamPaths: [] };
  const dir = join(root, 'work/TASK-1');
  const open = () => openWorktree(project, dir, BRANCH);
  const save = (changes = {}) => {
    writeFiles(dir, changes);
    return saveWork(dir, BRANCH, SAGE, 'TASK-1: work');
  };
  await open();
  return { root, path, project, dir, open, save, gitDir: join(path, '.git/worktrees/TASK-1') };
}
