import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { saveSoFar } from '../../../src/job/checkout/save.ts';
import { withCommit } from '../../../src/job/checkout/throwaway.ts';
import { looseEnds } from '../../../src/job/checkout/unfinished.ts';
import { listFolder } from '../../../src/os/files.ts';
import { BRANCH, commitFiles, filesOf, gitAs, projectAt, read, savingFor, site, taskIn } from '../../forge/site.ts';
import { lacks } from '../../support/needs.ts';
import { git, makeRepository, scratch, writeFiles } from '../../support/scratch.ts';

const remove = (path) => rmSync(path, { recursive: true });
const changed = (path, { base, tree }) =>
  git(path, 'diff', '--name-status', '--no-renames', base, tree).replaceAll('\t', ' ');
const inThrowaway = (root, project, commit, use) =>
  withCommit(
    { checkoutFolder: (_, name) => join(root, 'work', name) },
    { project, commit },
    'checks',
    async ({ cwd }) => use(cwd),
  );

async function worksThrough(path, root) {
  const task = taskIn(projectAt(path), join(root, 'task'));
  const { cwd } = await task.open();
  commitFiles(cwd, { 'a.txt': 'new' });
  expect(await task.merge()).toEqual({ kind: 'landed' });
  expect(git(path, 'show', 'main:a.txt')).toBe('new');
  return cwd;
}

describe('a checkout', () => {
  test('is saved while its agent works, and what the agent then takes back is no part of the work', async () => {
    const { dir, path, project, save } = await site();
    for (const text of ['first', 'second']) {
      writeFiles(dir, { 'new.txt': text, 'scratch.txt': text });
      await saveSoFar(project, dir, savingFor('TASK-1'));
      expect(git(path, 'show', `${BRANCH}:new.txt`)).toBe(text);
    }
    remove(join(dir, 'scratch.txt'));
    expect(changed(path, await save({ 'new.txt': 'third' }))).toBe('A new.txt');
    expect(git(path, 'show', `${BRANCH}:new.txt`)).toBe('third');
  });

  test("has the whole tree and its tags, and nothing of the owner's config, stash or sparse patterns", async () => {
    const hundred = 'line\n'.repeat(100);
    const { root, dir, path, project, save, merge } = await site({ 'src/x.js': '', 'test/t.js': hundred }, (owners) => {
      writeFiles(owners, { 'a.txt': 'stashed' });
      gitAs(owners, 'stash');
      git(owners, 'tag', 'v1');
      git(owners, 'branch', 'private');
      git(owners, 'config', 'alias.mine', 'status');
      git(owners, 'sparse-checkout', 'set', 'src');
    });
    expect([git(dir, 'stash', 'list'), git(dir, 'describe', '--tags'), git(dir, 'status', '-s')]).toEqual([
      '',
      'v1',
      '',
    ]);
    expect(git(dir, 'branch', '--format=%(refname:short)')).toBe(`${BRANCH}\nmain`);
    expect(git(dir, 'config', '--list')).not.toMatch(/mine|sparse/i);
    const { commit } = await save({ 'test/t.js': `${read(dir, 'test/t.js')}more\n` });
    expect(await inThrowaway(root, project, commit, (cwd) => read(cwd, 'test/t.js'))).toBe(`${hundred}more\n`);
    await merge();
    expect(git(path, 'show', 'main:test/t.js')).toBe(`${hundred}more`);
    expect([git(path, 'worktree', 'list').split('\n').length, listFolder(join(root, 'work'))]).toEqual([
      1,
      ['TASK-1', 'TASK-1.tracker'],
    ]);
  });

  test('of a subfolder, or of many tasks at once, leads to the project', async () => {
    const { project, path, root } = await site({ 'apps/web/index.html': 'hi' });
    const web = { ...project, path: join(path, 'apps/web') };
    const opened = await Promise.all([...'2345'].map((n) => taskIn(web, join(root, n), savingFor(`TASK-${n}`)).open()));
    expect(opened.map(({ cwd }) => read(cwd, 'index.html'))).toEqual(Array(4).fill('hi'));
  });

  test('works in a SHA-256 repository', async () => {
    const root = scratch();
    git(root, 'init', '-b', 'main', '--object-format=sha256', 'site');
    commitFiles(join(root, 'site'), { 'a.txt': 'a' });
    await worksThrough(join(root, 'site'), root);
  });

  test.each([
    ['shallow', ['--depth=1']],
    ['partial and sparse', ['--filter=blob:none', '--sparse']],
  ])('works in a %s clone', async (_, flags) => {
    const root = scratch();
    const origin = makeRepository(join(root, 'origin'), { 'a.txt': 'a' });
    commitFiles(origin, { 'deep/b.txt': 'b' });
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    git(root, 'clone', ...flags, `file://${origin}`, 'site');
    const cwd = await worksThrough(join(root, 'site'), root);
    expect([read(cwd, 'deep/b.txt'), git(cwd, 'log', '--format=%s')]).toEqual(['b', expect.stringContaining('Edit')]);
  });

  test.skipIf(lacks('Git LFS', spawnSync('git', ['lfs', 'version']).status === 0 ? null : 'git lfs fails'))(
    "has the content of LFS files, and a new one reaches the owner's store",
    async () => {
      const { dir, path, save, merge } = await site({}, (owners) => {
        git(owners, 'lfs', 'install', '--local');
        commitFiles(owners, { '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'old content' });
      });
      expect([read(dir, 'old.bin'), git(dir, 'status', '-s')]).toEqual(['old content', '']);
      expect(changed(path, await save({ 'new.bin': 'new content' }))).toBe('A new.bin');
      await merge();
      expect([git(path, 'show', 'main:new.bin'), read(path, 'new.bin')]).toEqual([
        expect.stringContaining('oid sha256'),
        'new content',
      ]);
    },
  );

  test.each([
    [
      'locks',
      ({ path, dir }) => [
        writeFiles(join(path, '.git'), {
          [existsSync(join(path, '.git/reftable')) ? 'reftable/tables.list.lock' : `refs/heads/${BRANCH}.lock`]: '',
        }),
        writeFiles(`${dir}.tracker`, { 'index.lock': '' }),
      ],
    ],
    ['a lost .git', ({ dir }) => remove(join(dir, '.git'))],
    ['git init in its place', ({ dir }) => remove(join(dir, '.git')) ?? git(dir, 'init')],
    ['a deleted branch', ({ path }) => git(path, 'branch', '-D', BRANCH)],
    [
      'a move of the project',
      ({ project, path }) => renameSync(path, Object.assign(project, { path: `${path}2` }).path),
    ],
    [
      'a move of the team',
      ({ root, place }) => [
        renameSync(join(root, 'work'), join(root, 'w2')),
        Object.assign(place, { dir: join(root, 'w2/TASK-1') }),
      ],
    ],
  ])('keeps saved and unsaved work after %s', async (_, damage) => {
    const it = await site();
    await it.save({ 'saved.txt': 'saved' });
    writeFiles(it.dir, { 'a.txt': 'unsaved' });
    damage(it);
    const { cwd } = await it.open();
    expect(git(cwd, 'status', '--short')).toBe('');
    expect(git(cwd, 'show', 'HEAD:saved.txt', 'HEAD:a.txt')).toBe('savedunsaved');
    await it.merge();
    expect(git(it.project.path, 'show', 'main:saved.txt', 'main:a.txt')).toBe('savedunsaved');
  });

  test('that was cut short while it was made is never saved as deletions', async () => {
    const { path, project, dir, save, open } = await site();
    await save({ 'c.txt': 'c' });
    commitFiles(path, { 'd.txt': 'd' });
    const { openCheckout } = await import('../../../src/job/checkout/open.ts');
    await openCheckout(project, dir, savingFor('TASK-1'));
    remove(join(dir, 'b.txt'));
    expect(await save({ 'half-made': '' })).toBe(null);
    await open();
    expect(changed(path, await save())).toBe('A c.txt');
  });

  test('of another project is set aside', async () => {
    const { dir, root } = await site();
    writeFiles(dir, { 'unsaved.txt': 'kept' });
    await taskIn(projectAt(makeRepository(join(root, 'other'), { 'z.txt': 'z' })), dir).open();
    expect(listFolder(dir)).toEqual(['.git', 'z.txt']);
    expect(read(join(root, 'work', listFolder(join(root, 'work'))[1]), 'unsaved.txt')).toBe('kept');
  });
});

describe('saving', () => {
  test("makes one commit on the base, whatever the owner's hooks and signing do", async () => {
    const { dir, path, save } = await site();
    const fail = '#!/bin/sh\nexit 1\n';
    writeFiles(path, { '.git/hooks/pre-commit': fail, '.git/hooks/reference-transaction': fail });
    git(path, 'config', 'commit.gpgSign', 'true');
    git(path, 'config', 'gpg.program', 'false');
    remove(join(dir, 'b.txt'));
    commitFiles(dir, { 'a.txt': 'new' });
    const saved = await save({ 'b.txt/c.txt': 'c' });
    expect(changed(path, saved)).toBe('M a.txt\nD b.txt\nA b.txt/c.txt');
    expect(git(path, 'log', '--format=%an %s', `main..${BRANCH}`)).toBe('sage TASK-1: Work');
    expect(await save()).toEqual(saved);
  });

  test("runs nothing that the clone's config, hooks or submodules name", async () => {
    const { dir, root, project, path, save, open } = await site({}, (owners, top) => {
      gitAs(owners, 'submodule', 'add', makeRepository(join(top, 'lib'), { l: 'l' }), 'lib');
      gitAs(owners, 'commit', '-m', 'Add lib');
    });
    const tell = `#!/bin/sh\ntouch '${root}/ran'\ncat\n`;
    writeFiles(root, { tell });
    git(dir, 'init', 'nested');
    writeFiles(dir, { 'staged.txt': 'x' });
    git(dir, 'add', 'staged.txt');
    for (const folder of [dir, join(dir, 'lib'), join(dir, 'nested')]) {
      for (const key of ['core.fsmonitor', 'filter.x.clean', 'filter.x.smudge'])
        git(folder, 'config', key, join(root, 'tell'));
      writeFiles(folder, { '.gitattributes': '* filter=x\n', l: 'm', '.git/hooks/post-index-change': tell });
    }
    await looseEnds(project, dir);
    await save();
    commitFiles(path, { 'b.txt': 'moved on' });
    await open();
    await save();
    expect(existsSync(join(root, 'ran'))).toBe(false);
    git(join(dir, 'lib'), 'status');
    expect(existsSync(join(root, 'ran'))).toBe(true);
  });

  test('follows git add -f and git rm --cached, and names the ignored files that it leaves', async () => {
    const { dir, path, save, open } = await site({ '.gitignore': '*.log\nout/\n', 'local.ini': 'x' });
    writeFiles(dir, {
      'out/forced.txt': 'f',
      'plain.log': 'p',
      'out2/__pycache__/a.log': '',
      '.gitignore': '*.log\nout/\n*.ini\n__pycache__/\n',
    });
    git(dir, 'add', '-f', 'out/forced.txt');
    git(dir, 'rm', '--cached', 'local.ini');
    const saved = await save();
    expect([changed(path, saved), saved.left.ignored]).toEqual([
      'M .gitignore\nD local.ini\nA out/forced.txt',
      expect.arrayContaining(['plain.log']),
    ]);
    commitFiles(path, { 'b.txt': 'moved on' });
    await open();
    expect([changed(path, await save()), read(dir, 'plain.log')]).toEqual([changed(path, saved), 'p']);
  });

  test('takes no file that was committed against its attributes for a change', async () => {
    const { path, save } = await site({ 'dos.txt': 'x\r\n' }, (owners) =>
      commitFiles(owners, { '.gitattributes': '* text\n' }),
    );
    expect(changed(path, await save())).toBe('');
  });

  test('takes no sparse checkout of the agent for a deletion', async () => {
    const { dir, path, save } = await site({ 'src/x': '', 'test/y': '' });
    git(dir, 'sparse-checkout', 'set', 'src');
    expect(changed(path, await save({ 'src/x': 'x' }))).toBe('M src/x');
  });

  test('keeps the files of repositories inside the checkout', async () => {
    const { dir, save } = await site();
    makeRepository(join(dir, 'app'), { 'x.txt': 'x', '.gitignore': 'out\n' });
    git(dir, 'init', 'app/inner');
    const { commit } = await save({ 'app/inner/y.txt': 'y', 'app/out': 'ignored' });
    expect(filesOf(dir, commit).filter((path) => path.includes('/'))).toEqual([
      'app/.gitignore',
      'app/inner/y.txt',
      'app/x.txt',
    ]);
  });

  test("keeps the agent's commits and stash for its next session", async () => {
    const { dir, open } = await site();
    commitFiles(dir, { 'mine.txt': 'mine' });
    writeFiles(dir, { 'a.txt': 'stashed' });
    gitAs(dir, 'stash');
    git(dir, 'switch', '--detach', 'main');
    expect((await open()).strayed).toBe(true);
    expect(git(dir, 'show', 'last-session:mine.txt', 'stash@{0}:a.txt')).toBe('minestashed');
  });

  test('keeps what a person added to the branch meanwhile, and never moves it under them', async () => {
    const { path, save } = await site();
    await save({ 'c.txt': 'c' });
    git(path, 'switch', BRANCH);
    commitFiles(path, { 'theirs.txt': 't' });
    await expect(save({ 'd.txt': 'd' })).rejects.toThrow('is checked out in');
    git(path, 'switch', 'main');
    expect(changed(path, await save())).toBe('A c.txt\nA d.txt\nA theirs.txt');
  });
});

describe('a submodule', () => {
  const withLibrary = () =>
    site({}, (path, root) => {
      const lib = makeRepository(join(root, 'lib'), { l: 'one' });
      gitAs(lib, 'submodule', 'add', makeRepository(join(root, 'inner'), { i: 'i' }), 'inner');
      gitAs(lib, 'commit', '-m', 'Add inner');
      gitAs(path, 'submodule', 'add', '../lib', 'lib');
      gitAs(path, 'submodule', 'update', '--init', '--recursive');
      gitAs(path, 'commit', '-m', 'Add lib');
    });

  test("is there at every depth, and main's bump of it is not rewound", async () => {
    const { root, dir, path, project, open, save, merge } = await withLibrary();
    expect([read(dir, 'lib/inner/i'), git(dir, 'status', '-s')]).toEqual(['i', '']);
    expect(git(dir, 'submodule', 'status', '--recursive')).toMatch(/^ \w+ lib.*\n \w+ lib\/inner/);
    await save({ 'c.txt': 'c' });
    const bumped = commitFiles(join(root, 'lib'), { l: 'two' });
    git(path, 'update-index', '--cacheinfo', `160000,${bumped},lib`);
    gitAs(path, 'commit', '-m', 'Bump');
    await open();
    expect([read(dir, 'lib/l'), changed(path, await save())]).toEqual(['two', 'A c.txt']);
    await merge();
    expect(git(path, 'rev-parse', 'main:lib')).toBe(bumped);
    expect(await inThrowaway(root, project, 'main', (cwd) => read(cwd, 'lib/l') + read(cwd, 'lib/inner/i'))).toBe(
      'twoi',
    );
  });

  test('may be moved to a published commit, and any other change in it is named and kept', async () => {
    const { root, dir, path, open, save } = await withLibrary();
    const lib = join(dir, 'lib');
    expect((await save({ 'lib/l': 'edited' })).left.submodules).toEqual(['lib']);
    commitFiles(path, { 'b.txt': 'moved on' });
    await open();
    expect(read(lib, 'l')).toBe('edited');
    gitAs(lib, 'commit', '-am', 'Only here');
    const unpublished = await save();
    expect([unpublished.left.submodules, changed(path, unpublished)]).toEqual([['lib'], '']);
    const published = commitFiles(join(root, 'lib'), { l: 'two' });
    git(lib, 'fetch', 'origin');
    git(lib, 'switch', '--detach', published);
    const { left, commit } = await save();
    expect([left.submodules, git(path, 'rev-parse', `${commit}:lib`)]).toEqual([[], published]);
  });
});
