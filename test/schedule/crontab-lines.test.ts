import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readBlock } from '../../src/schedule/crontab.ts';
import { teamCrontab } from '../../src/setup/crontab-lines.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { PACKAGE_ROOT, scratch, writeFiles } from '../support/scratch.ts';

const { settings } = readSettings('agents: [sage, kai]');
const STAND_IN = `#!/usr/bin/env node
const fs = require('node:fs');
fs.writeFileSync(process.env.HOME + '/argv', JSON.stringify(process.argv.slice(2)));
console.log('nothing to do');
if (process.env.NOISE) { fs.writeSync(2, 'x'.repeat(300000) + 'the cause\\n'); process.exit(3); }
`;

/** A home with a team, a Node and a stand-in for crewtab, all under a name that needs every kind of quoting. */
function makeHome() {
  const home = join(scratch(), `it's 100% "a\\\\b\\%" $HOME`);
  const [root, node, bin] = ['team', 'node/node', 'crewtab/bin/crewtab.js'].map((path) => join(home, path));
  cpSync(join(PACKAGE_ROOT, 'scripts'), join(root, 'scripts'), { recursive: true });
  // Node's module loader takes no backslash in a path.
  const program = join(scratch(), 'bin/crewtab.js');
  cpSync(join(PACKAGE_ROOT, 'scripts'), join(program, '../../scripts'), { recursive: true });
  writeFiles(dirname(program), { 'crewtab.js': STAND_IN });
  link(program, bin);
  link(process.execPath, node);
  const run = (args, env = {}) =>
    spawnSync('/bin/sh', args, { cwd: '/', env: { HOME: home, PATH: '/usr/bin:/bin', ...env }, encoding: 'utf8' });
  const command = (PATH = '') =>
    teamCrontab(root, settings, [node, bin], { PATH })
      .split('\n')[1]
      .replace(/^(\S+ ){5}/, '');
  return {
    ...{ home, root, node, bin, program, run, command },
    fire: (line, env) => run(['-c', asCronReads(line)], env),
    argv: () => JSON.parse(readFileSync(join(home, 'argv'), 'utf8')),
    log: () => readFileSync(join(root, '.crewtab/cron.log'), 'utf8'),
  };
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** crontab(5): a bare % ends the command, and a backslash escapes it. */
function asCronReads(command) {
  return command.replace(/\\([%\\])|%.*/g, '$1');
}

test('a line runs its heartbeat in a bare environment, from cron and from a shell alike', () => {
  const { root, command, fire, run, argv, log } = makeHome();
  expect(command()).toContain(' heartbeat sage ');
  expect(fire(command())).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(argv()).toEqual(['-C', root, 'heartbeat', 'sage']);
  rmSync(join(root, '.crewtab'), { recursive: true });
  expect(run(['-c', command()]).status).toBe(0);
  expect(log()).toBe('');
});

test("a team with no scripts of its own uses crewtab's", () => {
  const { root, command, fire, argv } = makeHome();
  rmSync(join(root, 'scripts'), { recursive: true });
  expect(fire(command()).status).toBe(0);
  expect(argv()).toEqual(['-C', root, 'heartbeat', 'sage']);
});

test('errors are kept with their time, in a log that stays small', () => {
  const { command, fire, log } = makeHome();
  expect(fire(command(), { NOISE: '1' }).status).toBe(3);
  expect(log()).toMatch(/the cause\n\d{4}-\S+Z crewtab heartbeat sage failed with exit code 3\n$/);
  expect(log().length).toBe(100_000);
});

test('a very long PATH is cut to fit, and keeps the folder of the runner', () => {
  const { root, node, bin, command } = makeHome();
  const dir = scratch();
  const folders = Array.from({ length: 200 }, (_, index) => join(dir, `tool-${index}`));
  for (const folder of [...folders, join(dir, 'node_modules/.bin')]) mkdirSync(folder, { recursive: true });
  writeFiles(folders[150], { claude: '#!/bin/sh\n' });
  const PATH = ['.', join(dir, 'node_modules/.bin'), join(dir, 'gone'), ...folders].join(':');
  expect(Buffer.byteLength(command(PATH))).toBeLessThanOrEqual(998);
  const kept = readBlock(teamCrontab(root, settings, [node, bin], { PATH })).program.path.split(':');
  expect(kept[0]).toBe(folders[0]);
  expect(kept.slice(-4)).toEqual([folders[150], dirname(node), '/usr/bin', '/bin']);
});

test('after an upgrade moves Node and crewtab, the line finds them and says so', () => {
  const { home, root, node, bin, program, command, fire, argv, log } = makeHome();
  const line = command();
  rmSync(bin);
  rmSync(node);
  writeFiles(home, { '.nvm/versions/node/v1.0.0/bin/node': '#!/bin/sh\nexit 1\n' });
  link(process.execPath, join(home, '.nvm/versions/node/v99.0.0/bin/node'));
  link(program, join(dirname(node), 'crewtab'));
  expect(fire(line).status).toBe(0);
  expect(argv()).toEqual(['-C', root, 'heartbeat', 'sage']);
  expect(log()).toMatch(/node is gone, so .* is used.*\n.*crewtab.js is gone, so .* crontab --install\n$/);
});

const INSTALLED = ['/usr/bin', '/usr/local/bin', '/opt/homebrew/bin'].some((dir) => existsSync(join(dir, 'crewtab')));

test.skipIf(INSTALLED)('when crewtab is nowhere, the log says what to do', () => {
  const { bin, command, fire, log } = makeHome();
  const line = command();
  rmSync(bin);
  expect(fire(line).status).toBe(127);
  expect(log()).toMatch(/crewtab was not found at .* Install it/);
});

test.for([
  ['in its own repository', ({ program, root }) => link(program, join(root, 'bin/crewtab.js'))],
  ['on PATH', ({ program, node }) => link(program, join(dirname(node), 'crewtab'))],
  ['where cron last ran it', ({ fire, command }) => fire(command())],
])('dispatch-work.sh finds crewtab %s', ([name, arrange], { skip }) => {
  skip(INSTALLED && name.includes('cron'));
  const home = makeHome();
  arrange(home);
  const script = join(home.root, 'scripts/dispatch-work.sh');
  const PATH = `${dirname(home.node)}:/usr/bin:/bin`;
  expect(home.run([script, 'kai', 'Task 3'], { PATH })).toMatchObject({ status: 0, stderr: '' });
  expect(home.argv()).toEqual(['-C', home.root, 'dispatch', 'kai', 'Task 3']);
});
