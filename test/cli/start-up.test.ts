import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT, scratch } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

/** An install of its own, with nothing compiled yet, and no dependency but the lock's. */
function install(team) {
  const folder = scratch();
  const filter = (path) => !path.endsWith('/compiled');
  for (const name of ['bin', 'dist']) cpSync(join(PACKAGE_ROOT, name), join(folder, name), { recursive: true, filter });
  mkdirSync(join(folder, 'node_modules'));
  const lock = 'node_modules/fs-native-extensions';
  symlinkSync(join(PACKAGE_ROOT, lock), join(folder, lock));
  const options = { cwd: team.root, env: team.env, encoding: 'utf8' };
  const kept = join(folder, 'dist/compiled', `${process.version}-${process.arch}`);
  return {
    dist: join(folder, 'dist'),
    run: (...args) => execFileSync(process.execPath, [join(folder, 'bin/crewtab.js'), ...args], options),
    compiled: (command) => readdirSync(join(kept, command)).map((name) => join(kept, command, name)),
  };
}

test('compiled code is used again, and never when it is damaged or the source has changed', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'First');
  const { dist, run, compiled } = install(team);
  const listed = run('list');
  expect(listed).toContain('First');
  const inodes = () => compiled('list').map((path) => statSync(path).ino);
  const before = inodes();
  expect(run('list')).toBe(listed);
  expect(inodes()).toEqual(before);

  for (const path of compiled('list')) writeFileSync(path, 'damaged');
  expect(run('list')).toBe(listed);
  expect(compiled('list').filter((path) => statSync(path).size < 100)).toEqual([]);

  // V8 itself compares only the length of the source.
  expect(run('--help')).toContain('Print the result as JSON');
  const cli = join(dist, 'cli.js');
  writeFileSync(cli, readFileSync(cli, 'utf8').replaceAll('Print the result as JSON', 'Write the result as JSON'));
  expect(run('--help')).toContain('Write the result as JSON');
});

test('a read and an idle heartbeat load none of the heavy libraries', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'First');
  await team.ok('start', '1');
  const { dist, run } = install(team);
  for (const sign of ['micromarkExtensions', 'CronPattern', 'block timeout reached', 'YAMLParseError']) {
    const chunks = readdirSync(dist).filter((name) => name.endsWith('.js') && !name.startsWith('library'));
    const heavy = chunks.filter((name) => readFileSync(join(dist, name), 'utf8').includes(sign));
    expect(heavy, sign).not.toEqual([]);
    for (const name of heavy) writeFileSync(join(dist, name), `throw new Error('${name} was loaded');`);
  }
  for (const args of [['list'], ['show', '1'], ['status']]) expect(run(...args)).toContain('sage');
  expect(run('heartbeat', 'morgan')).toContain('idle');
});

test('an edit to an archive counts even if its size and time stay the same', async () => {
  const path = 'queues/sage/archive/2026-01.md';
  const archive = (status) => ({ [path]: `## TASK-7: Old\n\n- **Status**: ${status}\n` });
  const team = makeTeam({ files: archive('completed') });
  const statusAfter = async (status) => {
    team.write(archive(status));
    utimesSync(join(team.root, path), 1e9, 1e9);
    return (await team.run('start', '7')).stderr;
  };
  expect(await statusAfter('completed')).toContain('TASK-7 is completed');
  expect(await statusAfter('cancelled')).toContain('TASK-7 is cancelled');
});
