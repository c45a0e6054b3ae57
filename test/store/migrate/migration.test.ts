import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { list } from '../../../src/commands/board/list.ts';
import { status } from '../../../src/commands/board/status.ts';
import { lint } from '../../../src/commands/files/lint.ts';
import { sync } from '../../../src/commands/files/sync.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { heartbeat } from '../../../src/engine/commands/heartbeat.ts';
import { tryLock } from '../../../src/os/lock.ts';
import { transact } from '../../../src/store/write/transact.ts';
import { formatOneTeam } from '../../support/format-1.ts';
import { inProcess } from '../../support/runtime.ts';
import { git, scratch, until, writeFiles } from '../../support/scratch.ts';
import { BIN, makeTeam } from '../../support/team.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';
const TRIAGE = 'records/triage.md';
const MIGRATED = 'migrated to format 2 (crewtab)';
const MARK = 'needs_crewtab_0.2_or_later: true\nformat: 2\n';
const triage = (column) =>
  `# Triage\n\n| agent | choice | ${column} | failures | why |\n| --- | --- | --- | --- | --- |\n| sage | a1 | b2 | 1 | news |\n`;
const oldTeam = (files = {}) => formatOneTeam({ [TRIAGE]: triage('news'), ...files });
const read = (root, path) => readFileSync(join(root, path), 'utf8');
const write = (root) => transact(root, async () => {});
const subjects = (root) => git(root, 'log', '--reverse', '--format=%s').split('\n');

test('the first write commits hand edits, then migrates in one commit that keeps the settings as typed', async () => {
  const { root, run } = oldTeam();
  const settings = `# Ours\n${read(root, 'crewtab.yaml')}`.replaceAll('\n', '\r\n');
  const queue = `${read(root, SAGE)}\n## TASK-9: Typed\n`;
  writeFiles(root, { 'crewtab.yaml': settings, [SAGE]: queue });
  expect([await run(lint), subjects(root)]).toEqual([[], ['Start']]);

  await run(add, { agent: 'riley', title: 'Next' });
  await write(root);
  expect(subjects(root).slice(1)).toEqual([
    'TASK-9: edited by hand (Owner)',
    MIGRATED,
    expect.stringMatching(/^TASK-10/),
  ]);
  expect(read(root, 'crewtab.yaml')).toBe(settings + MARK.replaceAll('\n', '\r\n'));
  expect([read(root, TRIAGE), git(root, 'status', '--porcelain')]).toEqual([triage('unread'), '']);
  expect(read(root, SAGE)).toContain('## TASK-9: Typed');
});

test('a migration that is killed before its commit is made again, whole', async () => {
  const { root, run } = oldTeam();
  const before = await run(list, { all: true });
  writeFiles(root, { '.git/hooks/pre-commit': '#!/bin/sh\ntouch .git/reached\nexec sleep 60\n' });
  const child = spawn(process.execPath, [BIN, 'add', 'sage', 'Lost'], { cwd: root, env: { PATH: process.env.PATH } });
  await until(() => existsSync(join(root, '.git/reached')));
  child.kill('SIGKILL');
  await once(child, 'exit');
  rmSync(join(root, '.git/hooks/pre-commit'));

  await write(root);
  expect([subjects(root), git(root, 'status', '--porcelain')]).toEqual([['Start', MIGRATED], '']);
  expect([read(root, TRIAGE), await run(list, { all: true })]).toEqual([triage('unread'), before]);
});

test('while a session of 0.1 is open, writes work, nothing starts, and status says what waits', async () => {
  const { root, run } = oldTeam();
  const folder = join(root, '.crewtab/run/sessions/old');
  const publish = { mode: 'gate', agent: 'crewtab', task: null, project: 'site', engine: null, budgetUsd: 0 };
  const session = { id: 'old', ...publish, startedAt: '2026-12-31T11:59:00Z', attempt: 0, resumed: false };
  writeFiles(root, { '.crewtab/.gitignore': '*\n' });
  writeFiles(folder, { 'session.json': JSON.stringify(session) });
  const lock = tryLock(join(folder, 'lock'));

  await run(add, { agent: 'sage', title: 'Ready' });
  expect(await run(heartbeat, { agent: 'morgan' })).toMatchObject({ started: [], triaged: false });
  expect((await run(status)).needsYou.map(({ text }) => text)).toContain(
    "The migration to format 2 waits for crewtab 0.1 to finish crewtab's publish, so nothing starts",
  );
  expect([existsSync(folder), read(root, TRIAGE)]).toEqual([true, triage('news')]);
  expect(subjects(root)).not.toContain(MIGRATED);

  lock.release();
  rmSync(folder, { recursive: true });
  await write(root);
  expect(subjects(root).at(-1)).toBe(MIGRATED);
});

test('a queue that cannot be read holds the migration until it is mended', async () => {
  const { root } = oldTeam();
  const whole = read(root, SAGE);
  writeFiles(root, { [SAGE]: `${whole}\n<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n` });
  await write(root);
  expect(subjects(root)).toEqual(['Start']);
  writeFiles(root, { [SAGE]: whole });
  await write(root);
  expect(subjects(root)).toEqual(['Start', MIGRATED]);
});

test('settings that are kept out of git for a secret hold the migration, and stay as typed', async () => {
  const { root } = oldTeam({ '.gitignore': '.env\n' });
  const typed = `${read(root, 'crewtab.yaml')}# made-up-7f3a9c1e5b2d\n`;
  writeFiles(root, { '.env': 'CMS_TOKEN=made-up-7f3a9c1e5b2d\n', 'crewtab.yaml': typed });
  await write(root);
  expect([read(root, 'crewtab.yaml'), subjects(root).includes(MIGRATED)]).toEqual([typed, false]);
});

test('settings typed for a new team, or saved without their format, only get the line', async () => {
  const { root } = makeTeam({ settings: { format: undefined } });
  const typed = read(root, 'crewtab.yaml');
  await write(root);
  writeFiles(root, { 'crewtab.yaml': typed, [TRIAGE]: triage('unread') });
  await write(root);
  expect(read(root, 'crewtab.yaml')).toBe(`${typed}format: 2\n`);
  expect(subjects(root).filter((subject) => subject.includes('format'))).toEqual(
    Array(2).fill('crewtab.yaml: format 2 (crewtab)'),
  );
});

test('a format that is typed into an old team does not skip its migration', async () => {
  const { root } = oldTeam();
  writeFiles(root, { 'crewtab.yaml': `format: 2\n${read(root, 'crewtab.yaml')}` });
  await expect(write(root)).rejects.toThrow('still stored in format 1');
  expect(subjects(root)).toEqual(['Start']);
});

test('a migration that was reverted is made again', async () => {
  const { root } = oldTeam();
  await write(root);
  git(root, 'revert', '--no-edit', 'HEAD');
  await write(root);
  expect([subjects(root).at(-1), read(root, TRIAGE)]).toEqual([MIGRATED, triage('unread')]);
});

test.each(['host', 'laptop'])("another clone's format 1 edits merge, when the %s pushes first", async (first) => {
  const host = oldTeam({
    'records/host.md': '| machine | clone |\n| --- | --- |\n| server | clone-1 |\n',
    '.gitignore': '.crewtab/\n',
  });
  const [remote, root] = [scratch(), scratch()];
  git(remote, 'init', '--bare', '-b', 'main');
  host.git('config', 'crewtab.clone', 'clone-1');
  host.git('remote', 'add', 'origin', remote);
  host.git('push', 'origin', 'main');
  git(root, 'clone', '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', remote, '.');
  const laptop = inProcess(root, { now: host.now });
  const settings = read(root, 'crewtab.yaml');
  writeFiles(root, { 'crewtab.yaml': settings.replace('reviewer: riley', 'reviewer: morgan') });
  await laptop.run(add, { agent: 'sage', title: 'Of the laptop' });
  expect(subjects(root)).not.toContain(MIGRATED);
  await host.run(add, { agent: 'sage', title: 'Of the host' });

  for (const clone of first === 'host' ? [host, laptop, host] : [laptop, host, laptop]) await clone.run(sync);
  expect(git(root, 'rev-parse', 'HEAD')).toBe(host.git('rev-parse', 'HEAD'));
  expect(read(root, 'crewtab.yaml')).toBe(settings.replace('reviewer: riley', 'reviewer: morgan') + MARK);
  expect([read(root, TRIAGE), host.git('ls-files', '*.conflict-*')]).toEqual([triage('unread'), '']);
  expect(subjects(root).filter((subject) => subject.startsWith('migrated'))).toEqual([MIGRATED]);
  expect(await laptop.run(list)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: 'TASK-7', title: 'Of the host' }),
      expect.objectContaining({ id: 'TASK-8', title: 'Of the laptop' }),
    ]),
  );
});
