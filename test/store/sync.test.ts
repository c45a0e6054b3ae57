import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../src/commands/files/sync.ts';
import { plan } from '../../src/commands/goals/plan.ts';
import { propose } from '../../src/commands/goals/propose.ts';
import { pause } from '../../src/commands/sessions/pause.ts';
import { resume } from '../../src/commands/sessions/resume.ts';
import { assign } from '../../src/commands/tasks/assign.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { dispatch } from '../../src/engine/commands/dispatch.ts';
import { heartbeat } from '../../src/engine/commands/heartbeat.ts';
import { isLocked } from '../../src/os/lock.ts';
import { findRemote } from '../../src/store/git/remote.ts';
import { syncDelay, syncWith } from '../../src/store/sync/sync.ts';
import { drive, SAGE } from '../support/in-process.ts';
import { git, until, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

async function twoClones() {
  const team = makeTeam({ files: { 'RULES.md': 'One\n\nTwo\n\nThree\n' } });
  const [remote, clone] = ['remote.git', 'laptop'].map((name) => join(team.out, name));
  const host = drive(team);
  git(team.out, 'init', '--bare', '-b', 'main', remote);
  team.git('remote', 'add', 'origin', remote);
  await host.add('sage', 'One');
  await host.run(sync, { takeHost: true });
  git(team.out, 'clone', '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', remote, clone);
  const read = (root, path) => readFileSync(join(root, path), 'utf8');
  return { team, remote, host, laptop: drive(team, clone), read };
}

test.each(['host', 'laptop'])('two clones that each add TASK-2 keep both, when the %s pushes first', async (first) => {
  const { team, host, laptop } = await twoClones();
  await host.add('sage', 'Of the host');
  await host.run(assign, { id: 'TASK-1', agent: 'riley' });
  await laptop.add('kai', 'Of the laptop');
  await laptop.add('kai', 'After it', { dependsOn: ['TASK-2'] });
  await laptop.run(edit, { id: 'TASK-1', priority: 0 });
  for (const clone of first === 'host' ? [host, laptop, host] : [laptop, host]) await clone.run(sync);
  // The laptop may not have heard of the new ID yet.
  const { id } = (await laptop.tasks()).find(({ title }) => title === 'Of the laptop');
  await laptop.run(edit, { id, priority: 1 });
  for (const clone of [laptop, host]) await clone.run(sync);

  expect(await host.task('TASK-1')).toMatchObject({ agent: 'riley', priority: 0 });
  expect(await host.task('TASK-2')).toMatchObject({ title: 'Of the host', priority: 3 });
  expect(await host.task('TASK-3')).toMatchObject({ title: 'After it', dependsOn: ['TASK-4'] });
  expect(await host.task('TASK-4')).toMatchObject({ title: 'Of the laptop', priority: 1 });
  expect(await laptop.tasks()).toEqual(await host.tasks());
  expect([team.notices().length, team.git('status', '--short')]).toEqual([1, '']);
  expect((await laptop.add('kai', 'Next')).id).toBe('TASK-5');
});

test.each(['host', 'laptop'])(
  'a renumbered goal keeps its document and plan, when the %s pushes first',
  async (first) => {
    const { team, host, laptop, read } = await twoClones();
    const planOf = (name) => `## STEP-1: For the ${name}\n\n- **Agent**: sage\n`;
    await host.run(plan, { text: 'Of the host' });
    await host.run(propose, { id: 'TASK-2', plan: planOf('host') });
    await laptop.run(plan, { text: 'Of the laptop', document: 'Its document\n' });
    await laptop.run(propose, { id: 'TASK-2', plan: planOf('laptop') });
    for (const clone of first === 'host' ? [host, laptop, host] : [laptop, host]) await clone.run(sync);
    const { id } = (await laptop.tasks()).find(({ title }) => title === 'Of the laptop');
    laptop.save(`workspace/${id}-plan.md`, planOf('laptop, edited'));
    for (const clone of [laptop, host]) await clone.run(sync);

    const files = team.git('ls-files', 'workspace/TASK-*').split('\n');
    expect(Object.fromEntries(files.map((path) => [path, read(team.root, path)]))).toEqual({
      'workspace/TASK-2-plan.md': planOf('host'),
      'workspace/TASK-3-goal.md': 'Its document\n',
      'workspace/TASK-3-plan.md': planOf('laptop, edited'),
    });
  },
);

test('an old copy that is pushed with plain git reopens nothing, and a conflict keeps both texts', async () => {
  const { team, host, laptop, read } = await twoClones();
  const opened = read(laptop.root, SAGE);
  await host.run(start, { id: 'TASK-1' });
  await host.run(done, { id: 'TASK-1' });
  await host.run(sync);
  git(laptop.root, 'pull');
  writeFiles(laptop.root, { [SAGE]: `${opened}\n## TASK: Typed\n`, 'RULES.md': 'Laptop\n\nTwo\n\nThree\n' });
  git(laptop.root, 'commit', '-am', 'Mine');
  git(laptop.root, 'push');
  host.save('RULES.md', 'Host\n\nTwo\n\nThree\n');
  await host.run(sync);
  await host.run(sync);
  expect(await host.states()).toEqual(['TASK-1 sage completed', 'TASK-2 sage queued']);
  const aside = team.git('ls-files', 'RULES.md.*');
  expect([team.read('RULES.md'), team.read(aside)].map((text) => text.split('\n')[0])).toEqual(['Host', 'Laptop']);
  expect(team.notices()).toEqual([expect.stringContaining(aside)]);
});

test("a copy of the host's folder takes over, and the original stands down until it takes the part back", async () => {
  const { team, host } = await twoClones();
  await team.ok('heartbeat', 'sage');
  await team.quiet();
  cpSync(team.root, join(team.out, 'copy'), { recursive: true });
  const copy = drive(team, join(team.out, 'copy'));
  const beat = (clone) => clone.run(heartbeat, { agent: 'kai' });
  writeFiles(copy.root, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  await expect(beat(copy)).rejects.toThrow(/hook|commit/);
  rmSync(join(copy.root, '.git/hooks/pre-commit'));
  expect((await beat(copy)).changes.join()).toContain('host recorded');
  await expect(beat(host)).rejects.toThrow('another clone');
  expect((await beat(copy)).changes).toEqual([]);
  await host.run(sync, { takeHost: true });
  await expect(beat(copy)).rejects.toThrow('another clone');
  expect((await beat(host)).changes).toEqual([]);
});

test('heartbeats sync, only the host starts anything, and the host can be moved', async () => {
  const { team, remote, host, laptop } = await twoClones();
  await laptop.add('kai', 'Of the laptop');
  await expect(laptop.run(heartbeat, { agent: 'kai' })).rejects.toThrow('crewtab sync --take-host');
  await expect(laptop.run(dispatch, { agent: 'kai' })).rejects.toThrow('crewtab sync --take-host');
  expect(team.calls()).toEqual([]);
  await team.ok('heartbeat', 'kai');
  await team.quiet();
  await host.run(heartbeat, { agent: 'kai' });
  const head = team.git('rev-parse', 'HEAD');
  await host.run(heartbeat, { agent: 'kai' });
  expect([team.git('rev-parse', 'HEAD'), git(remote, 'rev-parse', 'main')]).toEqual([head, head]);

  await laptop.run(sync, { takeHost: true });
  expect((await laptop.task('TASK-2')).status).toBe('completed');
  await expect(host.run(heartbeat, { agent: 'sage' })).rejects.toThrow('another clone');

  // A restored backup has no other clone to defer to.
  team.git('bundle', 'create', '../team.bundle', '--all');
  git(team.out, 'clone', '../team.bundle', 'restored');
  expect(await drive(team, join(team.out, 'restored')).run(heartbeat, { agent: 'kai' })).toMatchObject({ changes: [] });
});

test('being offline, a refused push and broken settings are delays', async () => {
  const { team, remote, host, laptop } = await twoClones();
  await host.run(start, { id: 'TASK-1' });
  team.git('remote', 'set-url', 'origin', `${remote}-gone`);
  expect(await team.run('heartbeat', 'kai')).toMatchObject({ code: 0, stderr: '' });
  expect(syncDelay(team.root)).toContain('could not be reached');
  team.git('remote', 'set-url', 'origin', remote);
  writeFiles(remote, { 'hooks/pre-receive': '#!/bin/sh\necho Protected; exit 1\n' });
  await expect(host.run(sync)).rejects.toThrow('Protected');
  rmSync(join(remote, 'hooks/pre-receive'));

  writeFiles(laptop.root, { 'crewtab.yaml': 'agnets: []\n' });
  git(laptop.root, 'commit', '-am', 'Break it');
  git(laptop.root, 'push');
  await expect(host.run(sync)).rejects.toThrow("The remote's crewtab.yaml");
  git(laptop.root, 'revert', '--no-edit', 'HEAD');
  git(laptop.root, 'push');
  expect(await host.run(sync)).toMatchObject({ pulled: true, pushed: true });
  expect(syncDelay(team.root)).toBeNull();
});

test('a sync that is killed after it has written the files leaves nothing behind', async () => {
  const { team, host, laptop } = await twoClones();
  await laptop.add('kai', 'Of the laptop');
  await laptop.run(sync);
  await host.add('sage', 'Of the host');
  const hook = '#!/bin/sh\ngrep -q refs/heads/main || exit 0\nkill -9 $(ps -o ppid= -p $PPID) $PPID\n';
  team.write({ '.git/hooks/reference-transaction': hook });
  expect((await team.run('sync')).code).not.toBe(0);
  expect(team.git('status', '--short')).toContain('queues/kai');
  rmSync(join(team.root, '.git/hooks/reference-transaction'));

  await host.write();
  expect([team.git('status', '--short'), existsSync(join(team.root, '.git/MERGE_HEAD'))]).toEqual(['', false]);
  await host.run(sync);
  expect(await host.states()).toEqual(['TASK-1 sage queued', 'TASK-2 sage queued', 'TASK-3 kai queued']);
});

test('a remote that hangs holds up no write, and its process is ended', async () => {
  const { team, host } = await twoClones();
  team.write({ '../out/hang.sh': `#!/bin/sh\necho $$ > '${team.out}/pid'\nexec sleep 600\n` });
  team.git('config', 'remote.origin.uploadpack', join(team.out, 'hang.sh'));
  const syncing = syncWith(team.root, await findRemote(team.root), { timeoutMs: 1500, push: true }).catch(String);
  const pid = Number(await until(() => team.readOut('pid')));
  expect(isLocked(join(team.root, '.crewtab/run/team.lock'))).toBe(false);
  await host.add('sage', 'Meanwhile');
  expect(await syncing).toContain('timed out');
  await until(() => !/^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)]).stdout.toString()));
});

test('with sync off, heartbeats leave the remote alone', async () => {
  const { team, remote, host } = await twoClones();
  const pushed = git(remote, 'rev-parse', 'main');
  host.save('crewtab.yaml', `${team.read('crewtab.yaml')}sync: Off\n`);
  await host.run(start, { id: 'TASK-1' });
  await host.run(heartbeat, { agent: 'kai' });
  expect(git(remote, 'rev-parse', 'main')).toBe(pushed);
});

test('a pause that one clone lifts stays lifted, when the other has added one below it', async () => {
  const { team, host, laptop } = await twoClones();
  await host.run(pause, { agent: 'sage' });
  for (const clone of [host, laptop]) await clone.run(sync);
  await laptop.run(resume, { agent: 'sage' });
  await host.run(pause, { agent: 'kai' });
  for (const clone of [laptop, host]) await clone.run(sync);
  expect(team.read('records/pauses.md').match(/sage|kai/g)).toEqual(['kai']);
});

test('a run that two clones each complete has one next run, and a follow-up that one changed is told of', async () => {
  const { team, host, laptop } = await twoClones();
  await host.run(edit, { id: 'TASK-1', repeat: 'daily', nextTask: ['kai: After', 'kai: Changed'] });
  for (const clone of [host, laptop]) await clone.run(sync);
  await host.add('sage', 'Other');
  await host.run(done, { id: 'TASK-1' });
  const second = Math.floor(Date.now() / 1000);
  await until(() => Date.now() / 1000 >= second + 1, 'the copies get dates of their own');
  await laptop.run(done, { id: 'TASK-1' });
  await laptop.run(edit, { id: 'TASK-4', description: 'Mine' });
  await laptop.add('riley', 'Waits', { dependsOn: ['TASK-3'] });
  for (const clone of [laptop, host]) await clone.run(sync);

  const open = (await host.tasks()).filter(({ status }) => status !== 'completed');
  const titled = (title) => open.filter((task) => task.title === title).map(({ id }) => id);
  expect([titled('One'), titled('After')]).toEqual([['TASK-3'], ['TASK-4']]);
  expect(await host.task(titled('Waits')[0])).toMatchObject({ dependsOn: ['TASK-4'] });
  const mine = open.find(({ description }) => description === 'Mine').id;
  expect(team.notices()).toContainEqual(expect.stringContaining(`${mine} repeats TASK-5`));
  expect((await host.task('TASK-1')).nextTasks).toContain(`kai: Changed → ${mine}`);

  // The laptop still knows the next run by the ID of its own copy.
  await laptop.run(edit, { id: 'TASK-2', priority: 0 });
  for (const clone of [laptop, host]) await clone.run(sync);
  expect((await host.tasks()).filter(({ priority }) => priority === 0)).toMatchObject([{ id: 'TASK-3', title: 'One' }]);
  expect(await host.tasks()).toHaveLength(open.length + 1);
});
