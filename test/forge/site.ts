import { join } from 'node:path';
import { land } from '../../src/forge/land.ts';
import { prepareMerge } from '../../src/forge/local.ts';
import { openCheckout } from '../../src/job/checkout/open.ts';
import { saveCheckout } from '../../src/job/checkout/save.ts';
import { readText } from '../../src/os/files.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';

export const SAGE = { name: 'sage', email: 'sage@example.com' };
export const BRANCH = 'crewtab/TASK-1';

/** git as a person or an agent runs it. The repository itself has no identity. */
export function gitAs(dir, ...args) {
  const settings = ['user.name=Owner', 'user.email=owner@example.com', 'protocol.file.allow=always'];
  return git(dir, ...settings.flatMap((setting) => ['-c', setting]), ...args);
}

export function commitFiles(dir, files) {
  writeFiles(dir, files);
  git(dir, 'add', '-f', ...Object.keys(files));
  gitAs(dir, 'commit', '-m', 'Edit');
  return git(dir, 'rev-parse', 'HEAD');
}

export const read = (dir, path) => readText(join(dir, path));
export const filesOf = (dir, commit) => git(dir, 'ls-tree', '-r', '--name-only', commit).split('\n');

export const projectAt = (path) => ({
  ...{ name: 'site', path, branch: 'main' },
  ...{ setup: [], copy: [], checks: [] },
});

export const savingFor = (id, branch = {}) => ({
  branch: { name: `crewtab/${id}`, workId: id.toLowerCase().replace('-', ''), createdAt: null, ...branch },
  author: SAGE,
  message: `${id}: Work\n\nTask: ${id}`,
});

/** A task's steps, as a session and the gate take them. `place.dir` may be changed. */
export function taskIn(project, dir, saving = savingFor('TASK-1')) {
  const place = { dir };
  const save = (changes = {}) => {
    writeFiles(place.dir, changes);
    return saveCheckout(project, place.dir, saving);
  };
  return {
    place,
    save,
    async open() {
      const checkout = await openCheckout(project, place.dir, saving);
      await checkout.handOver(true);
      return checkout;
    },
    async merge() {
      const merge = await prepareMerge(project, await save(), SAGE, saving.message);
      return merge.kind === 'ready' ? land(project, merge.base, merge.candidate) : merge;
    },
  };
}

/** A project, and a task's open checkout. `prepare` is what the owner did before. */
export async function site(files = {}, prepare = (_path, _root) => {}) {
  const root = scratch();
  const path = makeRepository(join(root, 'my site'), {
    'a.txt': 'a\n',
    'b.txt': 'b\n',
    '.gitignore': '*.log\n',
    ...files,
  });
  git(path, 'config', '--remove-section', 'user');
  git(path, 'config', 'user.useConfigOnly', 'true');
  prepare(path, root);
  const [project, dir] = [projectAt(path), join(root, 'work/TASK-1')];
  const task = taskIn(project, dir);
  await task.open();
  return { root, path, project, dir, ...task };
}
