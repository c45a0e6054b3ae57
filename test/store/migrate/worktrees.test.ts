import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFolder } from '../../../src/os/files.ts';
import { transact } from '../../../src/store/write/transact.ts';
import { commitFiles, filesOf, projectAt, read, savingFor, taskIn } from '../../forge/site.ts';
import { formatOneTeam } from '../../support/format-1.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch, writeFiles } from '../../support/scratch.ts';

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
