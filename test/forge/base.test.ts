import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { prepareMerge } from '../../src/forge/local.ts';
import { openRepository } from '../../src/forge/project.ts';
import { readBranch } from '../../src/forge/task-branch.ts';
import { looseEnds } from '../../src/job/checkout/unfinished.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';
import { BRANCH, commitFiles, filesOf, gitAs, projectAt, read, SAGE, savingFor, site, taskIn } from './site.ts';

const START = ['.gitignore', 'a.txt', 'b.txt'];
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

describe.each(['merged as it is', 'resumed first'])('a task that is %s', (how) => {
  test.each([
    ['reset', (path) => git(path, 'reset', '--hard', 'HEAD~')],
    [
      'amended',
      (path) => git(path, 'rm', 'password') && gitAs(path, 'commit', '--amend', '--allow-empty', '-m', 'Mended'),
    ],
  ])('does not bring back what was %s out of main', async (_, undo) => {
    const { path, open, save, merge } = await site({}, (owners) => commitFiles(owners, { password: 'x' }));
    await save({ 'c.txt': 'c' });
    const bad = git(path, 'rev-parse', 'main');
    undo(path);
    git(path, 'reflog', 'expire', '--expire=now', '--all');
    git(path, 'gc', '--prune=now');
    const before = git(path, 'rev-parse', 'main');
    if (how === 'resumed first') await open();
    expect(await merge()).toEqual({ kind: 'landed' });
    expect([filesOf(path, 'main'), git(path, 'log', '-1', '--format=%P')]).toEqual([[...START, 'c.txt'], before]);
    expect(git(path, 'rev-list', 'main')).not.toContain(bad);
  });
});

test.each([
  ['crewtab', async ({ save }) => void (await save({ 'old.txt': '' }))],
  [
    'a person',
    ({ path }) => {
      git(path, 'switch', '-C', BRANCH);
      commitFiles(path, { 'old.txt': '' });
      git(path, 'switch', 'main');
    },
  ],
])('a branch that %s made before its task is set aside', async (_, leave) => {
  const it = await site();
  await leave(it);
  const task = taskIn(
    it.project,
    join(it.root, 'new-team'),
    savingFor('TASK-1', { workId: 'new', createdAt: inAnHour() }),
  );
  await task.open();
  await task.save({ 'new.txt': '' });
  await task.merge();
  expect(filesOf(it.path, 'main')).toEqual([...START, 'new.txt']);
  expect(filesOf(it.path, git(it.path, 'branch', '--list', `${BRANCH}-earlier-*`).trim())).toContain('old.txt');
});

test('a branch that appears later is the work, from its merge base, which is then recorded', async () => {
  const { path, project } = await site();
  const fork = commitFiles(path, { password: 'x' });
  git(path, 'switch', '-c', 'crewtab/TASK-2');
  commitFiles(path, { 'outside.txt': '' });
  git(path, 'switch', 'main');
  const { branch } = savingFor('TASK-2', { workId: null, createdAt: '2020-01-01T00:00:00Z' });
  const base = async () => (await readBranch(await openRepository(project), branch, true)).change.base;
  expect(await base()).toBe(fork);
  git(path, 'reset', '--hard', 'HEAD~');
  expect(await base()).toBe(fork);
});

describe('a branch that is first read after main was rewritten', () => {
  const OUTSIDE = 'crewtab/TASK-2';
  const undo = (path) => git(path, 'reset', '--hard', 'HEAD~');
  const cut = (path) => {
    commitFiles(path, { password: 'x' });
    git(path, 'switch', '-c', OUTSIDE);
    commitFiles(path, { 'outside.txt': '' });
    git(path, 'switch', 'main');
  };
  test.each([
    ['a reset', (path) => [cut(path), undo(path)], ['outside.txt']],
    [
      'a reset, and has merged main in since',
      (path) => {
        cut(path);
        undo(path);
        commitFiles(path, { 'later.txt': '' });
        git(path, 'switch', OUTSIDE);
        gitAs(path, 'merge', 'main');
        git(path, 'switch', 'main');
      },
      ['later.txt', 'outside.txt'],
    ],
    [
      'a merge by hand that was undone',
      (path) => [cut(path), git(path, 'merge', OUTSIDE), undo(path)],
      ['outside.txt', 'password'],
    ],
    [
      'moving a commit off main',
      (path) => [commitFiles(path, { 'moved.txt': '' }), git(path, 'branch', OUTSIDE), undo(path)],
      ['moved.txt'],
    ],
  ])('lands its own commits only, after %s', async (_, history, added) => {
    const path = makeRepository(scratch(), { 'a.txt': '' });
    history(path);
    const { change } = await readBranch(await openRepository(projectAt(path)), savingFor('TASK-2').branch);
    const { tree } = await prepareMerge(projectAt(path), change, SAGE, 'Work');
    expect(filesOf(path, tree)).toEqual(['a.txt', ...added]);
  });
});

describe('a conflict', () => {
  const gone = (path) => git(path, 'rm', 'a.txt') && gitAs(path, 'commit', '-m', 'Delete');
  test.each([
    [
      'whole-file',
      (dir) => writeFiles(dir, { 'a.txt': '\0mine' }),
      (path) => commitFiles(path, { 'a.txt': '\0theirs' }),
      '\0theirs',
      '\0mine',
    ],
    ['project-deleted', (dir) => writeFiles(dir, { 'a.txt': 'mine' }), gone, null, 'mine'],
    [
      'task-deleted',
      (dir) => rmSync(join(dir, 'a.txt')),
      (path) => commitFiles(path, { 'a.txt': 'theirs' }),
      'theirs',
      expect.stringContaining('deleted'),
    ],
  ])(
    "of kind %s keeps main's side, and stays undecided until its author acts",
    async (kind, mine, theirs, there, beside) => {
      const { dir, path, project, open, merge } = await site();
      mine(dir);
      theirs(path);
      expect(await merge()).toEqual({ kind: 'conflict', files: ['a.txt'] });
      expect((await open()).conflicts).toEqual([{ path: 'a.txt', kind }]);
      rmSync(dir, { recursive: true });
      await open();
      expect([read(dir, 'a.txt'), read(dir, 'a.txt.crewtab-conflict')]).toEqual([there, beside]);
      expect((await looseEnds(project, dir)).undecided).toEqual(['a.txt.crewtab-conflict']);
      rmSync(join(dir, 'a.txt.crewtab-conflict'));
      expect([(await looseEnds(project, dir)).undecided, await merge()]).toEqual([[], { kind: 'merged' }]);
    },
  );

  test('of lines has markers, and one of a file with a folder keeps both', async () => {
    const { dir, path, open, save } = await site();
    await save({ 'a.txt': 'mine\n', place: 'a file' });
    commitFiles(path, { 'a.txt': 'theirs\n', 'place/x': 'in a folder' });
    expect((await open()).conflicts).toEqual([
      { path: 'a.txt', kind: 'lines' },
      { path: 'place', kind: 'moved' },
    ]);
    expect(read(dir, 'a.txt')).toMatch(/^<{7} .*\ntheirs\n={7}\nmine\n>{7} /);
    expect(filesOf(dir, 'HEAD')).toEqual([...START, 'place.crewtab-conflict', 'place/x']);
  });
});
