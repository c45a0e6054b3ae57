import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changedPaths, treesOf } from '../../src/forge/changes.ts';
import { land } from '../../src/forge/land.ts';
import { prepareMerge } from '../../src/forge/local.ts';
import { newConflictMarkers } from '../../src/forge/stowaways.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { BRANCH, commitFiles, gitAs, read, SAGE, savingFor, site, taskIn } from './site.ts';

const prepare = (project, change) => prepareMerge(project, change, SAGE, 'Merge TASK-1');

/** Work that is ready to land. */
async function ready(changes = { 'a.txt': 'new\n', 'src/c.txt': 'c\n' }, files = {}) {
  const it = await site(files);
  const change = await it.save(changes);
  const { base, candidate } = await prepare(it.project, change);
  return { ...it, change, base, candidate, land: () => land(it.project, base, candidate) };
}

describe('what a commit changes', () => {
  test('is both ends of a rename, from the top, and nothing that came from the branch', async () => {
    const { dir, path, project, open, save } = await site({ 'auth/key.ts': 'key\n', 'docs/x.md': 'x' });
    git(dir, 'mv', 'auth/key.ts', 'docs/clé.md');
    commitFiles(path, { 'b.txt': 'merged in' });
    await open();
    commitFiles(path, { 'a.txt': 'later' });
    const change = await save();
    expect(await changedPaths({ ...project, path: join(path, 'docs') }, change)).toEqual([
      'auth/key.ts',
      'docs/clé.md',
    ]);
    gitAs(path, 'merge', change.commit);
    expect(await changedPaths(project, change)).toEqual([]);
  });

  test("undoes nothing of the branch's work by a merge of its own", async () => {
    const { dir, path, project, save } = await site();
    commitFiles(dir, { 'c.txt': 'c' });
    gitAs(dir, 'merge', '-s', 'ours', commitFiles(path, { 'a.txt': 'a fix' }));
    expect(await changedPaths(project, await save())).toEqual(['c.txt']);
  });

  test('has conflict markers only where the author left new ones', async () => {
    const markers = '<<<<<<< HEAD\r\nx\r\n=======\r\ny\r\n>>>>>>> main\r\n';
    const { path, project, change } = await ready(
      {
        'a.txt': 'mine\n',
        'b.txt': markers,
        'old.txt': `${markers}more`,
        'mended.txt': 'x',
        'x.md': 'Title\n=======\n',
      },
      { 'old.txt': markers, 'mended.txt': markers },
    );
    expect(await newConflictMarkers(await treesOf(project, change))).toEqual(['b.txt']);
    commitFiles(path, { 'a.txt': 'theirs\n' });
    expect(await newConflictMarkers(await treesOf(project, change))).toEqual(['b.txt']);
  });
});

test('a merge is prepared without touching the branch', async () => {
  const { path, project, change } = await ready();
  expect(change.commit).toBe(git(path, 'rev-parse', BRANCH));
  const base = commitFiles(path, { 'b.txt': 'theirs' });
  const merge = await prepare(project, change);
  expect(merge).toMatchObject({ kind: 'ready', base });
  expect(git(path, 'log', '-1', '--format=%an %P', merge.candidate)).toBe(`sage ${base}`);
  expect([git(path, 'rev-parse', 'main'), git(path, 'status', '--short')]).toEqual([base, '']);
  commitFiles(path, { 'a.txt': 'theirs' });
  expect(await prepare(project, change)).toEqual({ kind: 'conflict', files: ['a.txt'] });
  git(path, 'reset', '--hard', merge.candidate);
  expect(await prepare(project, change)).toEqual({ kind: 'merged' });
});

describe('landing', () => {
  test("fast-forwards the checkout around the user's work, once", async () => {
    const { path, land, candidate } = await ready();
    writeFiles(path, { 'b.txt': 'staged', 'src/mine.txt': 'untracked' });
    git(path, 'add', 'b.txt');
    writeFiles(path, { 'b.txt': 'edited' });
    expect([await land(), await land()]).toEqual([{ kind: 'landed' }, { kind: 'landed' }]);
    expect([git(path, 'rev-parse', 'HEAD'), read(path, 'a.txt')]).toEqual([candidate, 'new\n']);
    expect(git(path, 'status', '--short')).toBe('MM b.txt\n?? src/mine.txt');
  });

  test('says when the branch has moved', async () => {
    const { path, land } = await ready();
    commitFiles(path, { 'b.txt': 'theirs' });
    expect(await land()).toEqual({ kind: 'moved' });
  });

  test.each([
    ['an edit', 'a.txt'],
    ['an untracked file', 'src/c.txt'],
    ['a file where a folder goes', 'src'],
    ['an ignored file', 'kept.log'],
    ['an ignored file in a folder where a file goes', 'out/x.log'],
  ])('waits for %s, names it, and lands once it is gone', async (_, file) => {
    const { path, land, base } = await ready({
      'a.txt': '',
      'src/c.txt': '',
      '.gitignore': '',
      'kept.log': '',
      out: '',
    });
    git(path, 'config', 'merge.autoStash', 'true');
    writeFiles(path, { [file]: 'mine' });
    const before = git(path, 'status', '--short', '--ignored');
    expect(await land()).toEqual({ kind: 'waiting', reason: expect.stringContaining(file.replace('/x.log', '')) });
    expect([read(path, file), git(path, 'rev-parse', 'main')]).toEqual(['mine', base]);
    expect(git(path, 'status', '--short', '--ignored')).toBe(before);
    git(path, 'clean', '-fdx');
    git(path, 'restore', '.');
    expect(await land()).toEqual({ kind: 'landed' });
  });

  test.each([
    ['a.txt', (path) => rmSync(join(path, 'a.txt'))],
    ['index.lock', (path) => writeFiles(path, { '.git/index.lock': '' })],
    ['A merge', (path) => gitAs(path, 'merge', '--no-ff', '--no-commit', BRANCH)],
    ['A rebase', (path) => gitAs(path, '-c', 'sequence.editor=echo break >', 'rebase', '-i', 'HEAD')],
  ])('waits and says "%s"', async (reason, act) => {
    const { path, land, base } = await ready();
    act(path);
    expect(await land()).toEqual({ kind: 'waiting', reason: expect.stringContaining(reason) });
    expect(git(path, 'rev-parse', 'main')).toBe(base);
  });

  test('moves only the ref when the user is on another branch', async () => {
    const { path, land, candidate } = await ready();
    git(path, 'switch', '-c', 'other');
    expect(await land()).toEqual({ kind: 'landed' });
    expect([git(path, 'rev-parse', 'main'), read(path, 'a.txt')]).toEqual([candidate, 'a\n']);
  });

  test('finds the branch in another worktree', async () => {
    const { path, root, land } = await ready();
    git(path, 'switch', '-c', 'other');
    git(path, 'worktree', 'add', join(root, 'main'), 'main');
    expect(await land()).toEqual({ kind: 'landed' });
    expect(read(root, 'main/a.txt')).toBe('new\n');
  });

  test.each([
    ['is bare', () => ['--bare'], null],
    ['keeps its git folder apart', (root) => ['--separate-git-dir', join(root, 'apart')], 'new'],
  ])('works from start to end in a repository that %s', async (_, flags, checkedOut) => {
    const { path, root, project: original } = await site();
    const project = { ...original, path: join(root, 'clone') };
    git(root, 'clone', ...flags(root), path, project.path);
    const task = taskIn(project, join(root, 'two'), savingFor('TASK-2'));
    await task.open();
    const { base, candidate } = await prepare(project, await task.save({ 'a.txt': 'new' }));
    expect(await land(project, base, candidate)).toEqual({ kind: 'landed' });
    expect([git(project.path, 'show', 'main:a.txt'), read(project.path, 'a.txt')]).toEqual(['new', checkedOut]);
  });

  /** git is killed when it comes to the last file. */
  async function killedHalfWay() {
    const changes = { 'a.txt': 'new\n', 'src/c.txt': 'c\n', 'src/d.txt': 'd\n', 'z.txt': 'new\n' };
    const it = await ready(changes, { '.gitattributes': 'z.txt filter=die\n', 'z.txt': 'z\n' });
    writeFiles(it.path, { 'b.txt': 'mine' });
    git(it.path, 'config', 'filter.die.smudge', 'kill -9 $PPID');
    await expect(it.land()).rejects.toThrow('killed');
    git(it.path, 'config', '--unset', 'filter.die.smudge');
    expect(['a.txt', 'z.txt', '.git/index.lock'].map((file) => read(it.path, file))).toEqual(['new\n', null, '']);
    return it;
  }

  test('finishes after git was killed half way', async () => {
    const { path, land } = await killedHalfWay();
    writeFiles(path, { 'src/d.txt': '' });
    expect(await land()).toEqual({ kind: 'landed' });
    expect([git(path, 'status', '--short'), read(path, 'z.txt')]).toEqual([' M b.txt', 'new\n']);
  });

  test('keeps what the user has edited since the kill', async () => {
    const { path, land } = await killedHalfWay();
    writeFiles(path, { 'a.txt': 'new\nand mine\n' });
    expect(await land()).toEqual({ kind: 'waiting', reason: expect.stringContaining(': a.txt.') });
    expect([git(path, 'status', '--short'), read(path, 'a.txt')]).toEqual([' M a.txt\n M b.txt', 'new\nand mine\n']);
  });

  test('leaves the checkout as it was when git fails half way', async () => {
    const { path, land } = await ready({ 'a.txt': 'new', 'z.txt': 'z' }, { '.gitattributes': 'z.txt filter=bad\n' });
    git(path, 'config', 'filter.bad.smudge', 'false');
    git(path, 'config', 'filter.bad.required', 'true');
    expect(await land()).toEqual({ kind: 'waiting', reason: expect.stringContaining('z.txt') });
    expect(git(path, 'status', '--short')).toBe('');
  });
});
