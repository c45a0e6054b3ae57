import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { status } from '../../src/commands/board/status.ts';
import { sync } from '../../src/commands/files/sync.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { heartbeat } from '../../src/engine/commands/heartbeat.ts';
import { readHolds } from '../../src/rules/holds/holds.ts';
import { findRoot } from '../../src/store/read/team.ts';
import { heartbeatRemote } from '../../src/store/sync/at-heartbeat.ts';
import { formatOneTeam } from '../support/format-1.ts';
import { inProcess } from '../support/runtime.ts';
import { git, makeRepository, PACKAGE_ROOT, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';
import { makeMachine } from './machine.ts';

const FIXTURE = join(PACKAGE_ROOT, 'test/fixtures/format-1');
const SAGE = 'queues/sage/TASK_QUEUE.md';
const CODE = {
  'src/a.js': '1\n',
  'queues/email.js': '2\n',
  'records/dns.txt': '3\n',
  '.gitignore': '.env\n.crewtab/\n',
};
const read = (...path) => readFileSync(join(...path), 'utf8');
const subjects = (root) => git(root, 'log', '--reverse', '--topo-order', '--format=%s').split('\n');

function commit(dir, message, files) {
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '--allow-empty', '-m', message);
}

/** The format 1 team, in `folder` of the repository that it works on. */
function teamInCode(folder = '.') {
  const machine = makeMachine();
  const code = makeRepository(join(machine.home, 'app'), CODE);
  const old = join(code, folder);
  cpSync(FIXTURE, old, { recursive: true });
  const settings = `# Ours\n${read(old, 'crewtab.yaml')}`.replace('../site', folder === '.' ? '.' : '..');
  commit(old, 'Lay out the team (Owner)\n\nActor: owner', { 'crewtab.yaml': settings, 'agents/retired.md': 'Rest.\n' });
  return { ...machine, code, old, root: `${code}-team`, owner: inProcess(old) };
}

test('until it moves, a team in its code stays in format 1, can be read, starts nothing and says why', async () => {
  const { old, owner } = teamInCode();
  git(old, 'remote', 'add', 'origin', join(old, '../nowhere.git'));
  const { id } = await owner.run(add, { agent: 'sage', title: 'Waits' });
  await owner.run(heartbeat, { agent: 'sage' });
  expect(JSON.stringify(await owner.run(status))).toMatch(
    /waits for crewtab migrate to move it out[^}]*"crewtab migrate"/,
  );
  expect(JSON.stringify(await readHolds(old, Date.now()))).toMatch(/crewtab migrate[^}]*"quiet":false/);
  expect(subjects(old).join()).not.toContain(`${id}: in-progress`);
  expect(read(old, 'crewtab.yaml')).not.toContain('format');
  await expect(owner.run(sync)).rejects.toThrow('crewtab migrate');
});

test('a team of format 2 that is given its own repository as a project starts nothing either', async () => {
  const { root } = makeTeam({ settings: { projects: { site: { path: '.' } } } });
  expect(JSON.stringify(await inProcess(root).run(status))).toContain('crewtab migrate');
});

test('a format 1 team beside other code is still not pushed, before its migration or after', async () => {
  const team = formatOneTeam({ 'package.json': '{}' });
  team.git('remote', 'add', 'origin', join(team.root, '../nowhere.git'));
  expect(await heartbeatRemote(team.root)).toBeNull();
  await team.run(add, { agent: 'sage', title: 'Next' });
  expect(read(team.root, 'crewtab.yaml')).toMatch(/^sync: false\n.*\nformat: 2$/m);
  expect(await heartbeatRemote(team.root)).toBeNull();
});

test.each(['.', 'équipe'])('migrate moves a team out of "%s" with its history, and loses nothing', async (folder) => {
  const { code, old, root, owner, json, run, home, write } = teamInCode(folder);
  await owner.run(add, { agent: 'sage', title: 'Open' });
  git(code, 'switch', '-c', 'feature');
  commit(code, 'Private code', { 'src/b.js': 'private\n' });
  git(code, 'switch', 'main');
  commit(code, 'An alert\n\nActor: crewtab', {});
  git(code, 'merge', 'feature', '-m', 'Merge feature');
  const work = join(old, '.crewtab/worktrees/site/TASK-2');
  git(code, 'worktree', 'add', '-b', 'crewtab/TASK-2', work);
  commit(work, 'Half', { 'src/half.js': 'committed\n' });
  writeFiles(work, { 'src/draft.js': 'not committed\n' });
  writeFiles(old, { '.env': 'NOTE=kept\n', [SAGE]: `${read(old, SAGE)}\n## TASK: Typed\n` });
  writeFiles(code, { 'staged.js': '' });
  git(code, 'add', 'staged.js');
  const slack = join('.git/crewtab', folder, 'slack.json');
  writeFiles(code, { [slack]: JSON.stringify({ team: { cursor: git(code, 'rev-parse', 'HEAD') } }) });
  write({ crontab: '0 0 * * * backup\n' });
  await run(['-C', old, 'crontab', '--install']);
  const before = git(code, 'rev-parse', 'HEAD');

  expect(await json(['-C', old, 'migrate'])).toMatchObject({
    code: 0,
    root,
    waiting: null,
    move: { crontab: true, uncommitted: null },
  });
  expect(subjects(root)).toEqual([
    'Lay out the team (Owner)',
    expect.stringMatching(/^TASK-\d+/),
    'An alert',
    'Move the team beside its code (Owner)',
    ...subjects(root).slice(4, -1),
    'migrated to format 2 (crewtab)',
  ]);
  expect(git(root, 'rev-list', '--objects', '--all')).not.toMatch(/\.js$|dns/m);
  expect([git(root, 'status', '--porcelain'), git(root, 'fsck', '--no-dangling')]).toEqual(['', '']);
  expect(read(root, 'crewtab.yaml')).toMatch(/^# Ours\n.*path: "\.\.\/app", checks/s);
  expect((await run(['-C', join(code, 'src'), 'list'])).stdout).toMatch(/Open.*Typed/s);
  const spending = 'records/spending/2026-12-31.md';
  expect([read(root, spending), read(root, '.env')]).toEqual([read(FIXTURE, spending), 'NOTE=kept\n']);
  expect(JSON.parse(read(root, '.git/crewtab/slack.json')).team.cursor).toBe(
    git(root, 'log', '--grep=An alert', '--format=%H'),
  );
  expect(['half', 'draft'].map((name) => git(code, 'show', `crewtab/TASK-2:src/${name}.js`))).toEqual([
    'committed',
    'not committed',
  ]);
  expect(git(code, 'worktree', 'list').split('\n')).toHaveLength(1);
  expect(read(home, 'crontab')).toMatch(
    /^0 0 \* \* \* backup\n# crewtab begin ".*app-team"\n(.* cd \S+app-team .*\n){3}# .*\n$/,
  );

  expect(git(code, 'ls-tree', '-r', '--name-only', 'HEAD').split('\n')).toEqual(
    [...Object.keys(CODE), 'src/b.js'].sort(),
  );
  expect([git(code, 'rev-parse', 'HEAD~'), git(code, 'status', '--porcelain')]).toEqual([before, 'A  staged.js']);
  git(code, 'switch', 'feature');
  expect(findRoot(old)).toBe(root);
  expect(await json(['-C', old, 'migrate'])).toMatchObject({ code: 0, root, move: null });
});

test('a refused move changes nothing, one that is cut short is finished, and a hook may refuse the removal', async () => {
  const { code, root, run, json, home, write, env } = teamInCode();
  write({ 'app-team/mine.md': '' });
  expect(await run(['-C', code, 'migrate'])).toMatchObject({ code: 1, stderr: expect.stringContaining('not empty') });
  expect([findRoot(code), git(code, 'status', '--porcelain')]).toEqual([code, '']);
  rmSync(root, { recursive: true });

  await run(['-C', code, 'crontab', '--install']);
  write({ 'stuck/crontab': '#!/bin/sh\n[ "$1" = -l ] && cat "$HOME/crontab"\n' });
  expect((await run(['-C', code, 'migrate'], { PATH: `${home}/stuck:${env.PATH}` })).code).toBe(1);
  expect((await run(['-C', code, 'status'])).stdout).toContain('cut short');
  write({ 'app/.git/hooks/commit-msg': '#!/bin/sh\necho Name a ticket; exit 1\n' });
  expect(await json(['-C', code, 'migrate'])).toMatchObject({
    waiting: null,
    move: { crontab: true, uncommitted: 'Name a ticket' },
  });
  expect([existsSync(join(code, '.crewtab')), subjects(code).length]).toEqual([false, 2]);
  expect(git(code, 'status', '--porcelain')).toContain('D  crewtab.yaml');
});
