import { existsSync, lstatSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { copyIn } from '../../../src/job/checkout/copy-in.ts';
import { commitFiles, filesOf, read } from '../../forge/site.ts';
import { git, scratch, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';

const OWNERS = '"$HOME/../../site"';

test("links, packages and hooks that setup made are not merged, and leave the owner's repository alone", async () => {
  const setup = [
    `ln -s ${OWNERS}/data data`,
    'mkdir -p node_modules/x',
    'echo > node_modules/x/i.js',
    'git config core.hooksPath "$PWD/hooks"',
    'echo "exit 1" > .git/hooks/pre-commit',
  ];
  const team = steppedTeam({ project: { setup, files: { '.gitignore': 'data/\n' } } });
  writeFiles(team.site, { 'data/real.csv': 'precious' });
  const config = read(team.site, '.git/config');
  const id = await team.add();
  await team.work(id, 'touch one.js node_modules/x/more.js; git add -Af; git commit -m All');
  await team.work(id, 'cat data/real.csv > two.js');
  expect((await team.submit(id)).status).toBe('completed');
  expect([filesOf(team.site, 'main'), read(team.site, 'two.js')]).toEqual([
    ['.gitignore', 'one.js', 'two.js'],
    'precious',
  ]);
  expect([readdirSync(join(team.site, 'data')), lstatSync(join(team.site, 'data')).isDirectory()]).toEqual([
    ['real.csv'],
    true,
  ]);
  expect([read(team.site, '.git/config'), existsSync(join(team.site, '.git/hooks/pre-commit'))]).toEqual([
    config,
    false,
  ]);
});

test('a lock file that setup rewrote is not blamed on the role, and one that the agent changed too lands as it was left', async () => {
  const team = steppedTeam({
    roles: { sage: { paths: ['docs/**'] } },
    project: { setup: ['echo by setup >> lock'], files: { lock: 'start\n' } },
  });
  const docs = await team.add();
  await team.work(docs, 'mkdir docs; touch docs/a.md');
  expect([(await team.submit(docs)).status, read(team.site, 'lock')]).toEqual(['completed', 'start\n']);
  const upgrade = await team.add({ agent: 'kai' });
  await team.work(upgrade, 'echo by kai >> lock');
  await team.work(upgrade, 'true');
  await team.submit(upgrade);
  expect(read(team.site, 'lock')).toBe('start\nby setup\nby kai\n');
});

test.each([
  ['npm ci --no-audit', '{}', 'one\ntwo\n'],
  ['npm ci', '{"scripts": {"postinstall": "generate"}}', 'one\none\ntwo\n'],
  ['npm ci && true', '{}', 'one\none\ntwo\n'],
])('"%s" with %s runs again only when its inputs have changed', async (command, manifest, runs) => {
  const files = { 'package.json': manifest, 'package-lock.json': 'one\n', '.gitignore': 'node_modules/\n' };
  const team = steppedTeam({ project: { setup: [command], files } });
  writeFiles(team.out, {
    'bin/npm': '#!/bin/sh\nmkdir node_modules && tee -a "$HOME/runs" < package-lock.json > node_modules/has\n',
  });
  vi.stubEnv('PATH', `${team.out}/bin:${process.env.PATH}`);
  const id = await team.add();
  await team.work(id, 'true');
  await team.work(id, 'touch code.js');
  await team.work(id, 'true');
  commitFiles(team.site, { 'package-lock.json': 'two\n' });
  await team.work(id, 'cp node_modules/has "$OUT/has"');
  expect([team.readOut('home/runs'), team.readOut('has')]).toEqual([runs, 'two\n']);
});

test('a setup that the work has broken is for its agent to mend', async () => {
  const team = steppedTeam({ project: { setup: ['touch half-made; ! grep . broken'] } });
  const id = await team.add();
  await team.work(id, 'echo a conflict > broken');
  await team.work(id, 'mv broken mended');
  expect(team.readOut(`prompt-work-${id}`)).toMatch(/# Setup failed.*a conflict/s);
  await team.submit(id);
  expect(filesOf(team.site, 'main')).toEqual(['README.md', 'mended']);
});

test('`copy` gives the agent and the checks ignored files, which are never merged or written through', async () => {
  const team = steppedTeam({
    project: {
      copy: ['local.ini', 'fixtures'],
      checks: ['grep mine local.ini fixtures/a'],
      files: { '.gitignore': '*.ini\nfixtures/\n' },
    },
  });
  writeFiles(team.site, { 'local.ini': 'mine', 'fixtures/a': 'mine' });
  const id = await team.add();
  await team.work(id, 'cat local.ini fixtures/a > seen; echo x > local.ini; echo > .gitignore; git add -Af');
  expect((await team.submit(id)).status).toBe('completed');
  expect([filesOf(team.site, 'main'), git(team.site, 'show', 'main:seen'), read(team.site, 'local.ini')]).toEqual([
    ['.gitignore', 'seen'],
    'minemine',
    'mine',
  ]);
});

test('`copy` keeps a link whose target the checkout has, and copies what any other leads to', () => {
  const [path, checkout] = [scratch(), scratch()];
  writeFiles(path, { 'deps/ava/cli.js': 'ava', 'packages/ui/a': "owner's", 'private/key': 'key' });
  writeFiles(checkout, { 'packages/ui/a': "task's" });
  const links = { bin: 'ava/cli.js', ui: join(path, 'packages/ui'), self: '.', key: '../private/key', gone: 'none' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(path, 'deps', name));

  copyIn({ name: 'site', path, copy: ['deps'] }, checkout, checkout);
  const found = readdirSync(join(checkout, 'deps'), { withFileTypes: true }).map((entry) =>
    entry.isSymbolicLink() ? `${entry.name} ${readlinkSync(join(checkout, 'deps', entry.name))}` : entry.name,
  );
  expect(found.sort()).toEqual(['ava', 'bin ava/cli.js', 'key', 'self .', 'ui ../packages/ui']);
  expect([read(checkout, 'deps/key'), read(checkout, 'deps/ui/a')]).toEqual(['key', "task's"]);
});
