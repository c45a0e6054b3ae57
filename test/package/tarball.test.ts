import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { makeMachine } from '../setup/machine.ts';
import { git, PACKAGE_ROOT } from '../support/scratch.ts';

const CONSUMER = `import { openTeam, Refusal, type Task } from 'crewtab';

const team = openTeam('team');
const first: Task = await team.add({ agent: 'sage', title: 'Write', criterion: ['Short'] });
await team.add({ agent: 'kai', title: 'Watch', dependsOn: [first.id] });
const waiting = (await team.list()).map(({ status }) => status);
await team.done({ id: first.id, override: true });

const kindOf = (error: unknown) => (error instanceof Refusal ? error.kind : String(error));
// @ts-expect-error A task needs a title.
const untitled = await team.add({ agent: 'sage' }).catch(kindOf);
// @ts-expect-error A task has no such field.
first.colour;

export const seen = {
  waiting,
  released: (await team.show({ id: 'TASK-2' })).status,
  agents: (await team.status()).agents.length,
  refusals: [untitled, await team.show({ id: 'TASK-9' }).catch(kindOf)],
};
`;

const STRICTEST = {
  strict: true,
  exactOptionalPropertyTypes: true,
  skipLibCheck: false,
  types: [],
  lib: ['es2023', 'dom'],
};

test('the tarball lays out a team, and a strict TypeScript program drives it under the same rules', () => {
  const { home, env, read, write } = makeMachine();
  const run = (program, args, options = {}) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: home, env, encoding: 'utf8', ...options });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };

  // Packing builds, so it is done in a copy: other tests are using dist/.
  const [source, installed] = [join(home, 'build/source'), join(home, 'node_modules/crewtab')];
  const files = git(PACKAGE_ROOT, 'ls-files', '-co', '--exclude-standard', ':!test').split('\n');
  for (const file of files.filter((file) => existsSync(join(PACKAGE_ROOT, file))))
    cpSync(join(PACKAGE_ROOT, file), join(source, file));
  // npm does not follow links to what it bundles.
  const { packages } = JSON.parse(read('build/source/package-lock.json'));
  for (const path of Object.keys(packages).filter((path) => packages[path].inBundle))
    cpSync(join(PACKAGE_ROOT, path), join(source, path), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(home, 'build/node_modules'));
  run('npm', ['pack', '--offline', '--no-update-notifier'], { cwd: source });
  const tarball = readdirSync(source).find((name) => name.endsWith('.tgz'));
  mkdirSync(installed, { recursive: true });
  execFileSync('tar', ['-xzf', join(source, tarball), '-C', installed, '--strip-components=1']);
  for (const name of Object.keys(JSON.parse(read('build/source/package.json')).dependencies)) {
    mkdirSync(dirname(join(home, 'node_modules', name)), { recursive: true });
    symlinkSync(join(PACKAGE_ROOT, 'node_modules', name), join(home, 'node_modules', name));
  }

  const built = readdirSync(join(installed, 'dist'), { recursive: true }).filter((path) => /\.(js|ts)$/.test(path));
  const namesThisMachine = (text) => text.includes(source) || text.includes(PACKAGE_ROOT);
  expect(built.filter((path) => namesThisMachine(readFileSync(join(installed, 'dist', path), 'utf8')))).toEqual([]);
  expect(read('node_modules/crewtab/dist/LICENSES.txt')).toMatch(/^commander [\d.]+ \(MIT\)\n\n.*\n\nCopyright/m);
  const bundled = read('node_modules/crewtab/dist/LICENSES.txt').match(/^\S+(?= [\d.]+ \()/gm);
  const { dependencies } = JSON.parse(read('node_modules/crewtab/package.json'));
  expect(bundled.filter((name) => name in dependencies)).toEqual(['zod']);
  expect(read('node_modules/crewtab/dist/page/LICENSES.txt')).toMatch(/^preact /m);

  run('node', [join(installed, 'bin/crewtab.js'), 'init', 'team']);
  const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read('team/crewtab.yaml'));
  expect(JSON.parse(read(join('team', schema))).required).toEqual(['agents']);

  write({
    'consumer.mts': CONSUMER,
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...STRICTEST, module: 'nodenext' }, files: ['consumer.mts'] }),
  });
  run(join(PACKAGE_ROOT, 'node_modules/.bin/tsc'), []);
  const node = (code) => ['--input-type=module', '-e', code];
  expect(JSON.parse(run('node', node('console.log(JSON.stringify((await import("./consumer.mjs")).seen))')))).toEqual({
    waiting: ['queued', 'blocked'],
    released: 'queued',
    agents: 6,
    refusals: ['usage', 'not-found'],
  });

  const cancel = `import { openTeam } from 'crewtab';
    await openTeam('team').cancel({ id: 'TASK-2' }).catch(({ kind }) => console.log(kind))`;
  expect(run('node', node(cancel), { env: { ...env, CREWTAB_TOKEN: 'of-an-ended-session' } })).toBe('forbidden\n');
});

test('the lock files name no registry', () => {
  for (const path of ['package-lock.json', 'test/tools/package-lock.json'])
    expect(readFileSync(join(PACKAGE_ROOT, path), 'utf8')).not.toContain('"resolved"');
});
