import { execFile, spawnSync } from 'node:child_process';
import { existsSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { HANG, hanging, isRunning, kill, logsOf, queuesFor, spending } from '../../support/disasters.ts';
import { lacks, lacksSandbox } from '../../support/needs.ts';
import { git, PACKAGE_ROOT, scratch, until, writeFiles } from '../../support/scratch.ts';
import { BIN, makeTeam } from '../../support/team.ts';

test.each(['agent', 'supervisor'])('after kill -9 of the %s, the work is saved and resumed', async (victim) => {
  const team = makeTeam({
    project: {},
    files: queuesFor('sage'),
    work: `[ -e half.txt ] && exec crewtab done TASK-1
      echo '{"type":"command","command":"make half"}'; echo '{"type":"usage","usd":1.25}'
      echo half > half.txt; echo "$CREWTAB_TOKEN" > "$OUT/token"; echo "$TMPDIR" > "$OUT/temp"; ${HANG}`,
  });
  await team.ok('heartbeat', 'sage');
  const pids = await hanging(team);
  await until(() => team.read(`.crewtab/run/sessions/${team.sessions()[0]}/usage.json`));
  await kill(pids[victim]);
  await team.ok('heartbeat', 'sage');
  await team.quiet();

  expect(isRunning(pids.agent)).toBe(false);
  expect(existsSync(team.readOut('temp').trim())).toBe(false);
  expect(git(team.site, 'show', 'main:half.txt')).toBe('half');
  expect(team.readOut('prompt-work-TASK-1')).toMatch(/half\.txt.*Written by crewtab.*make half/s);
  expect(logsOf(team, 'sage').match(/Session End/g)).toHaveLength(logsOf(team, 'sage').match(/Session Start/g).length);
  expect(spending(team).map(({ usd, countedUsd }) => [usd, countedUsd])).toEqual([
    [1.25, 1.25],
    [null, 0],
  ]);
  team.env.CREWTAB_TOKEN = team.readOut('token').trim();
  expect((await team.run('comment', 'TASK-1', 'From the grave')).stderr).toContain('can write nothing');
});

test.each([
  ['pre-commit', 'index.lock'],
  ['reference-transaction', 'refs/heads/main.lock'],
])('a write that is killed with its git in %s is undone, and its %s stops nobody', async (hook, lock) => {
  const team = makeTeam({ files: queuesFor('sage') });
  const path = `.git/hooks/${hook}`;
  team.write({ [path]: '#!/bin/sh\nkill -9 $(ps -o ppid= -p $PPID) $PPID\n' });
  expect((await team.run('add', 'sage', 'Never acknowledged')).code).not.toBe(0);
  expect(existsSync(join(team.root, '.git', lock))).toBe(true);
  rmSync(join(team.root, path));
  await team.ok('add', 'sage', 'Acknowledged');
  expect(team.read('queues/sage/TASK_QUEUE.md').match(/^## .*/gm)).toEqual([
    '## TASK-1: Job 1',
    '## TASK-2: Acknowledged',
  ]);
  expect([team.git('status', '--porcelain'), team.subjects().length]).toEqual(['', 2]);
});

test("the locks that git's housekeeping left when it was killed stop no later write", async () => {
  const team = makeTeam({ files: queuesFor('sage') });
  const locks = ['HEAD', 'refs/heads/main', 'packed-refs', 'gc.log'].map((name) =>
    join(team.root, `.git/${name}.lock`),
  );
  for (const lock of locks) {
    writeFileSync(lock, '');
    utimesSync(lock, 1, 1);
  }
  // A write leaves them while any git on the machine cannot be placed, as another test's may be.
  await until(async () => (await team.run('comment', '1', 'Again')).code === 0);
  expect(locks.filter(existsSync)).toEqual([]);
});

test('a heartbeat killed in mid-triage is closed by the next, which starts work without asking again', async () => {
  const team = makeTeam({ files: queuesFor('sage', 'sage'), triage: HANG, work: HANG });
  const beat = team.run('heartbeat', 'sage');
  const { agent, supervisor: heartbeat } = await hanging(team, '');
  await kill(heartbeat);
  await beat;
  await team.ok('heartbeat', 'sage');
  await hanging(team);
  expect(isRunning(agent)).toBe(false);
  expect(team.calls()).toEqual(['triage sage - sonnet', 'work sage TASK-1 opus']);
  expect(spending(team)).toMatchObject([{ mode: 'triage', outcome: 'crashed', usd: null }]);
});

test('deleting .crewtab/ ends the session, which is still paid for, and the task is finished', async () => {
  const team = makeTeam({
    project: {},
    files: queuesFor('sage'),
    work: `[ -e "$OUT/pids-TASK-1" ] && { touch whole; exec crewtab done TASK-1; }
      echo '{"type":"usage","usd":2}'; ${HANG}`,
  });
  await team.ok('heartbeat', 'sage');
  const { agent } = await hanging(team);
  await until(() => team.read(`.crewtab/run/sessions/${team.sessions()[0]}/usage.json`));
  rmSync(join(team.root, '.crewtab'), { recursive: true, maxRetries: 5 });
  await until(() => existsSync(join(team.site, 'whole')));
  expect(isRunning(agent)).toBe(false);
  expect(spending(team)[0]).toMatchObject({ outcome: 'stopped', usd: 2 });
  expect(logsOf(team, 'sage')).toContain('.crewtab/ was deleted');
});

test.skipIf(lacksSandbox())('work up to a checkpoint outlives .crewtab/', async () => {
  const team = makeTeam({
    project: {},
    settings: { sandbox: 'required' },
    files: queuesFor('sage'),
    work: `[ -e half ] && exec crewtab done TASK-1
      touch half; crewtab checkpoint TASK-1 --done Half; sleep 600`,
  });
  await team.ok('heartbeat', 'sage');
  await until(() => team.git('log', '--format=%s').includes('checkpoint'));
  rmSync(join(team.root, '.crewtab'), { recursive: true, maxRetries: 5 });
  await until(() => existsSync(join(team.site, 'half')));
});

test('an agent that has lost both its supervisor and its record is ended before the next starts', async () => {
  const team = makeTeam({ files: queuesFor('sage'), work: `[ -e "$OUT/pids-TASK-1" ] || { ${HANG}; }; sleep 600` });
  await team.ok('heartbeat', 'sage');
  const { agent, supervisor } = await hanging(team);
  await kill(supervisor);
  rmSync(join(team.root, '.crewtab'), { recursive: true });
  await team.ok('heartbeat', 'sage');
  await until(() => team.calls().length === 2);
  expect(isRunning(agent)).toBe(false);
});

test("a git hook that refuses an agent's output leaves it on disk, and holds up nothing", async () => {
  const team = makeTeam({ files: queuesFor('sage') });
  team.write({ '.git/hooks/pre-commit': '#!/bin/sh\n! git diff --cached --name-only | grep txt\n' });
  await team.ok('heartbeat', 'sage');
  await team.quiet();
  expect(team.read('workspace/TASK-1/TASK-1.txt')).toBe('TASK-1\n');
  expect(logsOf(team, 'sage')).toContain('The output stays on disk');
});

const inOwnMounts = (script: string, options = {}) =>
  spawnSync('unshare', ['-Urm', 'sh', '-c', script], { encoding: 'utf8', ...options });

// The small disk exists only for that one shell. Other systems than Linux need root to make one.
const noMounts = lacks('mounts of its own', inOwnMounts('true').status === 0 ? null : 'unshare -Urm fails');

test.skipIf(noMounts)('a full disk gives a clear error and loses nothing', () => {
  const team = makeTeam({
    files: queuesFor('sage'),
    work: `[ -e kept ] && exec crewtab done TASK-1
      echo kept > kept; cat /dev/zero >> ../../../filler; touch "$OUT/full"; exec sleep 600`,
  });
  const disk = scratch();
  const crewtab = `'${process.execPath}' '${BIN}'`;
  writeFiles(team.out, {
    'fill.sh': `mount -t tmpfs -o size=2m none '${disk}' && cp -a . '${disk}/team' && cd '${disk}/team' || exit
      ${crewtab} pause kai > /dev/null; ${crewtab} comment TASK-1 first > /dev/null
      printf '\\nTyped by hand\\n' >> queues/sage/TASK_QUEUE.md
      for pages in 0 2 4 6 8 10 12 14 16 20 24 100; do
        cat /dev/zero >> ../filler 2> /dev/null; truncate -s -$((pages * 4096)) ../filler
        ${crewtab} add kai "With $pages." > /dev/null && echo "With $pages."
      done
      ${crewtab} dispatch sage > /dev/null; until [ -e '${team.out}/full' ]; do sleep 0.1; done
      ${crewtab} stop TASK-1; rm ../filler
      timeout 60 ${crewtab} run --until-idle > /dev/null || echo 'The agent was not stopped' >&2
      git cat-file -e HEAD:workspace/TASK-1/kept
      git fsck --no-dangling >&2; git status --porcelain >&2; cat queues/*/TASK_QUEUE.md > '${team.out}/queue'`,
  });
  const { stdout, stderr } = inOwnMounts(`sh '${team.out}/fill.sh'`, { cwd: team.root, env: team.env });
  expect(stdout).toMatch(/^(?!With 0\.).*With 100\./s);
  expect(team.readOut('queue').match(/With \d+\./g)).toEqual(stdout.trim().split('\n'));
  expect(team.readOut('queue')).toMatch(/first.*Typed by hand/s);
  expect(stderr.split('\n').filter((line) => !/^$|^The disk is full|Free some space/.test(line))).toEqual([]);
});

test('the team finishes its work unaided after random kills', async () => {
  const args = [join(PACKAGE_ROOT, 'scripts/chaos.js'), '--kills', '12', '--seed', '7'];
  const { stdout } = await promisify(execFile)(process.execPath, args).catch((failure) => failure);
  const { faults, tasks } = JSON.parse(stdout);
  expect(faults).toEqual([]);
  expect(tasks).toBeGreaterThan(0);
}, 240_000);
