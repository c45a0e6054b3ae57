import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT, until, writeFiles } from '../../support/scratch.ts';
import { BIN } from '../../support/team.ts';
import { gateTeam } from './scenes.ts';

const letTimePass = (team) => team.retype('records/pace.md', /\| 20\d\d-/g, '| 2001-');

test('early merges and publishes wait quietly, through the loss of all local state, and then go by themselves', async () => {
  const publish = { command: 'echo $CMS_TOKEN$OTHER TASK* >> "$HOME/published"', every: '1w', env: ['CMS_TOKEN'] };
  const team = gateTeam({
    settings: { review: 'none' },
    project: { merge_every: '1h', publish },
    files: { '.env': 'CMS_TOKEN=abc\nOTHER=def\n' },
  });
  await team.add('sage', 'First');
  await team.add('sage', 'Second', { dependsOn: 'TASK-1' });
  await team.beat();
  expect(await team.get(2)).toMatchObject({ status: 'in-review', waiting: null, notBefore: expect.any(String) });
  expect(await team.ok('publish')).toContain('site: waiting, it goes out by itself after 20');

  const head = team.head();
  rmSync(join(team.root, '.crewtab'), { recursive: true, maxRetries: 5 });
  await team.beat();
  expect([team.head(), team.readOut('home/published'), (await team.json('status')).needsYou]).toMatchObject([
    head,
    'abc TASK-1.txt\n',
    [{ text: expect.stringContaining('The publish of site waits') }],
  ]);
  expect(team.notices().filter((notice) => !notice.startsWith('UNBLOCK'))).toEqual([]);

  team.retype('records/pace.md', /site \| 20\d\d-/, 'site | 2001-');
  await team.beat();
  expect([(await team.get(2)).status, team.readOut('home/published')]).toEqual(['completed', 'abc TASK-1.txt\n']);
  letTimePass(team);
  await team.beat();
  expect(team.readOut('home/published')).toBe('abc TASK-1.txt\nabc TASK-1.txt TASK-2.txt\n');
});

test('a failing publish is told once and tried up to a cap, and two never overlap', async () => {
  const command =
    'cd; echo in >> log; [ -e mended ] || { echo refused; exit 1; }; until [ -e go ]; do sleep 0.05; done; echo out >> log';
  const team = gateTeam({ project: { publish: { command } }, limits: { attempts: 2 } });
  expect(await team.run('publish')).toMatchObject({ code: 1, stdout: expect.stringContaining('failed, refused') });
  await team.quiet();
  await team.beat();
  expect(team.readOut('home/log')).toBe('in\nin\n');
  expect(team.notices()).toEqual([expect.stringContaining('ALERT: Publishing site failed: refused')]);
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ action: 'crewtab publish site' }),
  );

  writeFiles(team.out, { 'home/mended': '', 'home/log': '', 'bin/crewtab': `#!/bin/sh\nexec node '${BIN}' "$@"` });
  const running = team.ok('publish', 'site');
  await until(() => team.readOut('home/log'));
  cpSync(join(PACKAGE_ROOT, 'scripts'), join(team.root, 'scripts'), { recursive: true });
  const env = { ...team.env, PATH: `${team.out}/bin:${team.env.PATH}` };
  expect(String(execFileSync(join(team.root, 'scripts/publish-content.sh'), { env }))).toContain(
    'it follows the publish',
  );
  team.release('home/go');
  expect(await running).toBe('site: published\n');
  await team.quiet();
  expect(team.readOut('home/log')).toBe('in\nout\nin\nout\n');
});

test('a publish whose supervisor is killed may have gone out, so it is not repeated within the pace', async () => {
  const team = gateTeam({ project: { publish: { command: 'echo out >> "$HOME/log"; kill -9 $PPID', every: '1w' } } });
  expect((await team.run('publish')).stdout).toBe('site: failed, it was cut short\n');
  await team.beat();
  expect(team.readOut('home/log')).toBe('out\n');
  expect(team.notices()).toEqual([expect.stringContaining('may have gone out')]);
});

test('only the host publishes', async () => {
  const team = gateTeam({
    project: { publish: { command: 'echo out >> "$HOME/published"' } },
    files: { 'records/host.md': '| machine | clone |\n| --- | --- |\n| mini | clone-1 |\n' },
  });
  team.git('remote', 'add', 'origin', join(team.out, 'remote.git'));
  expect(await team.run('publish')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('another clone, on mini'),
  });
  expect([team.readOut('home/published'), team.read('records/pace.md')]).toEqual(['', '']);
});

test('no publish starts while the disk is too full for anything to start', async () => {
  const team = gateTeam({
    project: { publish: { command: 'echo out >> "$HOME/published"' } },
    limits: { free_disk_mb: 1e9 },
  });
  expect(await team.json('publish')).toMatchObject({ outcome: 'waiting', detail: expect.stringContaining('disk') });
  await team.beat();
  expect(team.readOut('home/published')).toBe('');

  team.retype('crewtab.yaml', /free_disk_mb: .*/, 'free_disk_mb: 0');
  await team.beat();
  expect(team.readOut('home/published')).toBe('out\n');
});
