import { renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFolder } from '../../../src/os/files.ts';
import { transact } from '../../../src/store/write/transact.ts';
import { commitFiles, filesOf, projectAt, read, savingFor, taskIn } from '../../forge/site.ts';
import { formatOneTeam } from '../../support/format-1.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch, until, writeFiles } from '../../support/scratch.ts';

test.each(['stayed', 'moved'])(
  "work in the worktrees of a project that %s becomes its task's branch, with a base",
  async (how) => {
    const site = join(scratch(), 'site');
    const settings = read(PACKAGE_ROOT, 'test/fixtures/format-1/crewtab.yaml');
    const { root } = formatOneTeam({ 'crewtab.yaml': settings.replace('../site', site) });
    const before = makeRepository(how === 'moved' ? `${site}-before` : site, {
      'a.txt': 'a',
      'gone.txt': '',
      'far/b.txt': 'b',
      '.gitignore': '*.log\n',
    });
    commitFiles(before, { password: 'x' });
    git(before, 'sparse-checkout', 'set', 'near');
    const folder = join(root, '.crewtab/worktrees/site');
    git(before, 'worktree', 'add', '-b', 'crewtab/TASK-2', join(folder, 'TASK-2'));
    git(before, 'worktree', 'add', '-b', 'crewtab/TASK-3', join(folder, 'TASK-3'));
    git(before, 'worktree', 'add', '--detach', join(folder, 'TASK-1-checks'));
    git(before, 'worktree', 'add', '--detach', join(site, '../the-owners'));
    rmSync(join(folder, 'TASK-3'), { recursive: true });
    commitFiles(join(folder, 'TASK-2'), { 'saved.txt': 's' });
    writeFiles(join(folder, 'TASK-2'), { 'unsaved.txt': 'u', 'notes.log': 'ignored' });
    rmSync(join(folder, 'TASK-2/gone.txt'));
    if (how === 'moved') renameSync(before, site);

    await transact(root, async () => {});
    expect(listFolder(join(site, '.git/worktrees'))).toEqual(['the-owners']);
    expect(listFolder(folder).map((kept) => read(join(folder, kept), 'notes.log'))).toEqual(['ignored']);
    git(site, 'reset', '--hard', 'HEAD~');
    const task = taskIn(projectAt(site), join(folder, 'TASK-2'), savingFor('TASK-2'));
    await task.open();
    await task.merge();
    expect(filesOf(site, 'main')).toEqual(['.gitignore', 'a.txt', 'far/b.txt', 'saved.txt', 'unsaved.txt']);
  },
);

test("what format 1's setup made, and what left main before the migration, is not a task's work", async () => {
  const site = makeRepository(join(scratch(), 'site'), { 'a.lock': 'base', 'b.lock': 'base' });
  const settings = read(PACKAGE_ROOT, 'test/fixtures/format-1/crewtab.yaml');
  const { root } = formatOneTeam({ 'crewtab.yaml': settings.replace('../site', site) });
  commitFiles(site, { password: 'x' });
  const dirOf = (id) => join(root, '.crewtab/worktrees/site', id);
  const open = (id) => {
    git(site, 'update-ref', `refs/heads/crewtab/${id}`, 'main');
    git(site, 'worktree', 'add', dirOf(id), `crewtab/${id}`);
  };
  const setUp = async (id) => {
    writeFiles(dirOf(id), { 'a.lock': 'setup', 'b.lock': 'setup', 'made.js': id });
    symlinkSync(join(site, 'data'), join(dirOf(id), 'data'));
    const written = (name) => {
      writeFiles(root, { [name]: String(statSync(join(dirOf(id), '.git')).mtimeMs) });
      return statSync(join(root, name)).mtimeMs;
    };
    const ended = written(`.crewtab/run/setup/${id}.json`);
    await until(() => written('.crewtab/run/clock') > ended + 1);
  };
  open('TASK-2');
  await setUp('TASK-2');
  commitFiles(dirOf('TASK-2'), { 'b.lock': 'agent', 'made.js': 'TASK-2 by hand', 'work.js': '' });
  git(dirOf('TASK-2'), 'add', 'data');
  git(dirOf('TASK-2'), 'commit', '-m', 'Save');
  // The settings gained a setup when this one had work already.
  open('TASK-3');
  commitFiles(dirOf('TASK-3'), { 'early.js': '' });
  const second = Math.floor(Date.now() / 1000);
  await until(() => Date.now() > (second + 1.02) * 1000);
  await setUp('TASK-3');
  git(site, 'reset', '--hard', 'HEAD~');

  await transact(root, async () => {});
  for (const id of ['TASK-2', 'TASK-3']) {
    const task = taskIn(projectAt(site), dirOf(id), savingFor(id));
    await task.open();
    expect(await task.merge()).toEqual({ kind: 'landed' });
  }
  expect(filesOf(site, 'main')).toEqual(['a.lock', 'b.lock', 'early.js', 'made.js', 'work.js']);
  expect([read(site, 'a.lock'), read(site, 'b.lock')]).toEqual(['base', 'agent']);
});
