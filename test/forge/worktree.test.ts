import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkProject } from '../../src/forge/project.ts';
import {
  branchTip,
  catchUp,
  openWorktree,
  removeMergedWorktree,
  saveWork,
  treeOf,
  withCheckout,
} from '../../src/forge/worktree.ts';
import { listFolder } from '../../src/os/files.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';
import { BRANCH, commitFiles, filesOf, gitAs, read, SAGE, site } from './site.ts';

const remove = (path) => rmSync(path, { recursive: true });
const expectSettled = (dir) =>
  expect(git(dir, 'status')).toBe(`On branch ${BRANCH}\nnothing to commit, working tree clean`);

test('a project that cannot be used is told the way out', async () => {
  const { project, path, root } = await site({ 'web/index.html': 'hi' });
  mkdirSync(join(path, 'new'));
  const check = (change) => checkProject({ ...project, ...change });
  expect([await check({}), await check({ path: join(path, 'web') })]).toEqual([null, null]);
  expect(await check({ path: join(root, 'gone') })).toMatch(/no folder.*projects\.site\.path/s);
  expect(await check({ path: scratch() })).toMatch(/git init/);
  expect(await check({ branch: 'master' })).toMatch(/no branch master.*has: main$/s);
  expect(await check({ path: join(path, 'new') })).toMatch(/nothing in .* is committed on main/);
  git(root, 'init', 'empty');
  expect(await check({ path: join(root, 'empty') })).toMatch(/first commit/);
});

describe('opening a worktree', () => {
  test('leads to the subfolder that is the project', async () => {
    const { project, path, root } = await site({ 'apps/web/index.html': 'hi' });
    const { cwd } = await openWorktree(
      { ...project, path: join(path, 'apps/web') },
      join(root, 'two'),
      'crewtab/TASK-2',
    );
    expect([cwd, read(cwd, 'index.html')]).toEqual([join(root, 'two/apps/web'), 'hi']);
  });

  test('works for many tasks at once', async () => {
    const { project, root } = await site();
    const opened = await Promise.all([...'12345678'].map((n) => openWorktree(project, join(root, n), `task-${n}`)));
    expect(opened.map(({ cwd }) => read(cwd, 'a.txt'))).toEqual(Array(8).fill('a\n'));
  });

  test.each([
    [
      'locks',
      ({ path }) =>
        writeFiles(join(path, '.git'), { 'worktrees/TASK-1/index.lock': '', [`refs/heads/${BRANCH}.lock`]: '' }),
    ],
    ['a lost link', ({ dir }) => remove(join(dir, '.git'))],
    ['a lost index', ({ gitDir }) => remove(join(gitDir, 'index'))],
    ['a lost HEAD', ({ gitDir }) => remove(join(gitDir, 'HEAD'))],
    ['being pruned', ({ gitDir }) => remove(gitDir)],
    ['git init in its place', ({ dir }) => remove(join(dir, '.git')) ?? git(dir, 'init')],
    [
      'a move of the project',
      ({ project, path }) => renameSync(path, Object.assign(project, { path: `${path}2` }).path),
    ],
  ])('keeps saved and unsaved work after %s', async (_, damage) => {
    const it = await site();
    await it.save({ 'saved.txt': 'saved' });
    writeFiles(it.dir, { 'a.txt': 'unsaved' });
    damage(it);
    await it.open();
    expect(git(it.dir, 'status', '--short')).toBe(' M a.txt');
    git(it.dir, 'add', 'a.txt');
    const { commit } = await it.save();
    expect(git(it.project.path, 'show', `${commit}:saved.txt`, `${BRANCH}:a.txt`)).toBe('savedunsaved');
  });

  test('brings back a deleted folder, with commits that no branch has', async () => {
    const { dir, open } = await site();
    git(dir, 'switch', '--detach');
    commitFiles(dir, { 'loose.txt': 'loose' });
    remove(dir);
    await open();
    expect([read(dir, 'loose.txt'), git(dir, 'status', '--short')]).toEqual(['loose', '']);
  });

  test('follows a team that has moved', async () => {
    const { dir, root, project } = await site();
    remove(join(dir, 'b.txt'));
    renameSync(dir, join(root, 'moved'));
    await openWorktree(project, join(root, 'moved'), BRANCH);
    const { commit } = await saveWork(join(root, 'moved'), BRANCH, SAGE, 'Work');
    expect(filesOf(project.path, commit)).toEqual(['.gitignore', 'a.txt']);
  });

  test('starts again when git was killed while checking out', async () => {
    const { path, project, root } = await site({ '.gitattributes': 'b.txt filter=die\n' });
    const dir = join(root, 'two');
    // The filter's parent is the checkout, and the parent of that is `git worktree add`.
    git(path, 'config', 'filter.die.smudge', 'kill -9 $(ps -o ppid= -p $PPID) $PPID');
    await expect(openWorktree(project, dir, 'two')).rejects.toThrow('killed');
    expect([read(dir, 'a.txt'), read(dir, 'b.txt')]).toEqual(['a\n', null]);
    git(path, 'config', '--unset', 'filter.die.smudge');
    await openWorktree(project, dir, 'two');
    expect([read(dir, 'b.txt'), git(dir, 'status', '--short')]).toEqual(['b\n', '']);
  });

  test("sets another project's work aside", async () => {
    const { dir, root, project } = await site();
    writeFiles(dir, { 'unsaved.txt': 'kept' });
    await openWorktree({ ...project, path: makeRepository(join(root, 'other'), { 'z.txt': 'z' }) }, dir, BRANCH);
    expect(listFolder(dir)).toEqual(['.git', 'z.txt']);
    const aside = join(root, 'work', listFolder(join(root, 'work'))[1]);
    expect(git(aside, 'status', '--short')).toBe('?? unsaved.txt');
  });
});

describe('saving work', () => {
  test('commits new, changed and deleted files as the agent, whatever hooks and signing do', async () => {
    const { dir, path, save, project } = await site({ 'kept.log': 'x' });
    const fail = '#!/bin/sh\nexit 1\n';
    writeFiles(path, { '.git/hooks/pre-commit': fail, '.git/hooks/reference-transaction': fail });
    git(path, 'config', 'commit.gpgSign', 'true');
    git(path, 'config', 'gpg.program', 'false');
    remove(join(dir, 'b.txt'));
    writeFiles(dir, { 'a.txt': 'new', 'src/c.txt': 'c' });
    const before = await treeOf(dir);
    expect(git(dir, 'diff', '--cached')).toBe('');
    const saved = await save();
    expect(git(dir, 'show', '--format=%an %s', '--name-status')).toBe(
      'sage TASK-1: work\n\nM\ta.txt\nD\tb.txt\nA\tsrc/c.txt',
    );
    expect(saved).toEqual({ commit: await branchTip(project, BRANCH), tree: before, unsaved: [] });
    expect(await save()).toEqual(saved);
    expectSettled(dir);
  });

  test('leaves out ignored files, even staged ones, and keeps those that were tracked', async () => {
    const { dir, save } = await site();
    commitFiles(dir, { 'tracked.log': 'x' });
    writeFiles(dir, { 'forced.log': 'secret', 'plain.log': 'secret' });
    git(dir, 'add', '-f', 'forced.log');
    expect(filesOf(dir, (await save()).commit)).toEqual(['.gitignore', 'a.txt', 'b.txt', 'tracked.log']);
    expect(read(dir, 'forced.log')).toBe('secret');
  });

  test('keeps the files of repositories inside the worktree', async () => {
    const { dir, save } = await site();
    makeRepository(join(dir, 'linked'), { 'l.txt': 'l' });
    git(dir, 'add', 'linked');
    gitAs(dir, 'commit', '-m', 'Add a pointer');
    makeRepository(join(dir, 'app'), { 'x.txt': 'x', '.gitignore': 'out\n' });
    git(dir, 'init', 'app/inner');
    const { commit } = await save({ 'app/inner/y.txt': 'y', 'app/out': 'ignored' });
    expect(filesOf(dir, commit).filter((path) => path.includes('/'))).toEqual([
      'app/.gitignore',
      'app/inner/y.txt',
      'app/x.txt',
      'linked/l.txt',
    ]);
    expectSettled(dir);
  });

  test('names a submodule whose changes it cannot hold, and never removes its commits', async () => {
    const { dir, path, root, save, project } = await site();
    git(
      dir,
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      makeRepository(join(root, 'lib'), { l: 'l' }),
      'lib',
    );
    expect((await save({ 'lib/l': 'changed' })).unsaved).toEqual(['lib']);
    gitAs(join(dir, 'lib'), 'commit', '-am', 'Change');
    git(path, 'merge', (await save()).commit);
    expect(await removeMergedWorktree(project, dir, BRANCH)).toBe(false);
    git(join(dir, 'lib'), 'push', 'origin', 'HEAD:refs/heads/change');
    expect(await removeMergedWorktree(project, dir, BRANCH)).toBe(true);
  });

  test.each([
    ['a branch of its own', ['switch', '-c', 'mine']],
    ['a detached HEAD', ['switch', '--detach']],
    ['an older commit', ['switch', '--detach', 'HEAD~']],
    ["the project's branch", ['switch', '--ignore-other-worktrees', 'main']],
    ['a branch with no history', ['checkout', '--orphan', 'fresh']],
    ['a renamed branch', ['branch', '-m', 'renamed']],
    ['a bisect', ['bisect', 'start']],
  ])('keeps earlier and later work of an agent that went to %s', async (_, command) => {
    const { dir, path, save } = await site();
    const main = git(path, 'rev-parse', 'main');
    await save({ 'earlier.txt': '1' });
    git(dir, ...command);
    const { commit, tree } = await save({ 'later.txt': '2' });
    expect(filesOf(path, BRANCH)).toEqual(['.gitignore', 'a.txt', 'b.txt', 'earlier.txt', 'later.txt']);
    expect(git(dir, 'rev-parse', 'HEAD', 'HEAD^{tree}', 'main')).toBe([commit, tree, main].join('\n'));
    expectSettled(dir);
  });

  test.each(['--merge', '--apply'])(
    'finishes a stopped rebase %s with its resolution and the commits to come',
    async (how) => {
      const { dir, path, save } = await site();
      commitFiles(dir, { 'a.txt': 'mine\n' });
      commitFiles(dir, { 'later.txt': 'later\n' });
      commitFiles(path, { 'a.txt': 'theirs\n' });
      expect(() => gitAs(dir, 'rebase', how, 'main')).toThrow();
      await save({ 'a.txt': 'both\n' });
      expect(git(path, 'show', `${BRANCH}:a.txt`, `${BRANCH}:later.txt`)).toBe('both\nlater');
      expectSettled(dir);
    },
  );

  test('never commits to the repository around a worktree that lost its link', async () => {
    const { dir, root, save } = await site();
    makeRepository(join(root, 'work'), { '.gitignore': 'TASK-1\n' });
    remove(join(dir, '.git'));
    await expect(save({ 'new.txt': 'x' })).rejects.toThrow('lost its link');
  });
});

describe('catching up', () => {
  test('merges the branch and keeps uncommitted work', async () => {
    const { dir, path, project } = await site();
    expect(await catchUp(project, dir, SAGE)).toEqual([]);
    commitFiles(path, { 'b.txt': 'theirs' });
    git(path, 'config', 'merge.ff', 'only');
    writeFiles(dir, { 'a.txt': 'mine' });
    expect(await catchUp(project, dir, SAGE)).toEqual([]);
    expect([read(dir, 'a.txt'), read(dir, 'b.txt')]).toEqual(['mine', 'theirs']);
    expectSettled(dir);
  });

  test('leaves conflicts for the agent, and saving concludes the merge', async () => {
    const { dir, path, project, save } = await site();
    await save({ 'a.txt': 'mine\n' });
    const main = commitFiles(path, { 'a.txt': 'theirs\n', 'tracked.log': 'x' });
    expect([await catchUp(project, dir, SAGE), await catchUp(project, dir, SAGE)]).toEqual([['a.txt'], ['a.txt']]);
    expect(read(dir, 'a.txt')).toContain('<<<<<<<');
    await save({ 'a.txt': 'mine\n' });
    expect(git(dir, 'rev-parse', 'HEAD^2')).toBe(main);
    expect(filesOf(dir, 'HEAD')).toContain('tracked.log');
    expectSettled(dir);
  });
});

test('a worktree is removed only when all its work is merged', async () => {
  const { dir, path, project, save, root } = await site();
  const removed = () => removeMergedWorktree(project, dir, BRANCH);
  const { commit } = await save({ 'c.txt': 'c', 'build.log': 'ignored' });
  expect(await removed()).toBe(false);
  git(path, 'merge', commit);
  git(path, 'config', 'status.showUntrackedFiles', 'no');
  writeFiles(dir, { 'd.txt': 'd' });
  expect(await removed()).toBe(false);
  git(dir, 'switch', '--detach');
  const loose = commitFiles(dir, { 'd.txt': 'd' });
  expect(await removed()).toBe(false);
  git(path, 'merge', loose);
  expect([await removed(), await removed()]).toEqual([true, true]);
  expect([listFolder(join(root, 'work')), await branchTip(project, BRANCH)]).toEqual([[], null]);
  expect(git(path, 'worktree', 'list')).not.toContain('TASK-1');
});

test('a merged branch goes even when it is packed, but not while the user has it checked out', async () => {
  const { dir, path, project } = await site();
  git(path, 'switch', '--ignore-other-worktrees', BRANCH);
  await removeMergedWorktree(project, dir, BRANCH);
  expect(await branchTip(project, BRANCH)).not.toBe(null);
  git(path, 'switch', 'main');
  git(path, 'pack-refs', '--all');
  await removeMergedWorktree(project, dir, BRANCH);
  expect(await branchTip(project, BRANCH)).toBe(null);
});

test("a throwaway checkout replaces a leftover, goes when its use fails, and is never a task's worktree", async () => {
  const { path, project, root, save, dir: taskDir } = await site();
  const { commit } = await save({ 'a.txt': 'new' });
  const dir = join(root, 'check');
  git(path, 'worktree', 'add', '--detach', '--lock', dir);
  writeFiles(dir, { 'stale.txt': 'x' });
  const seen = await withCheckout(project, dir, commit, async (cwd) => [read(cwd, 'a.txt'), read(cwd, 'stale.txt')]);
  expect(seen).toEqual(['new', null]);
  await expect(withCheckout(project, dir, commit, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect([existsSync(dir), listFolder(join(path, '.git/worktrees'))]).toEqual([false, ['TASK-1']]);
  await expect(withCheckout(project, taskDir, commit, async () => 0)).rejects.toThrow("task's worktree");
});
