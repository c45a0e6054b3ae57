import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patchedTree } from '../../src/forge/apply-patch.ts';
import { findHooks } from '../../src/forge/find-hooks.ts';
import { openRepository } from '../../src/forge/project.ts';
import { runCommands } from '../../src/forge/run-commands.ts';
import { runHooks } from '../../src/job/run-hooks.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';

const script = (body: string) => `#!/bin/sh\n${body}\n`;
const SCANNER = 'if git diff --cached | grep -q "^+.*PASS[W]ORD"; then echo Found one; exit 1; fi';

/** `work` is the author's: files, with null to delete one. `install` is what the owner does after the base's commit. */
async function judge(onBase, work, install = (_site: string) => {}, setup: string[] = []) {
  const root = scratch();
  const path = makeRepository(join(root, 'my site'), { 'a.txt': 'a\n', ...onBase });
  const base = git(path, 'rev-parse', 'HEAD');
  git(path, 'switch', '-c', 'work');
  for (const [name, text] of Object.entries(work)) {
    if (text === null) rmSync(join(path, name));
    else writeFiles(path, { [name]: text });
  }
  git(path, 'add', '-A');
  git(path, 'commit', '-m', 'Work');
  const commit = git(path, 'rev-parse', 'HEAD');
  const checkout = join(root, 'checkout');
  git(root, 'clone', '--shared', path, checkout);
  // The owner's checkout stays on the author's branch, as when they try the work.
  install(path);
  const repository = await openRepository({ name: 'site', path, branch: 'main' });
  const found = await findHooks(repository, base, commit, setup);
  if (found === null) return null;
  const env = { PATH: process.env.PATH, HOME: root };
  const run = (commands, cwd) => runCommands({ commands, cwd, env, dir: root, timeoutMs: 60_000 });
  expect((await run(setup, checkout)).ok).toBe(true);
  const author = { name: 'sage', email: 'sage@example.com' };
  const step = { ...found, base, branch: 'crewtab/TASK-1', author, message: 'TASK-1: Work\n' };
  const result = await runHooks({ checkout, within: [], env, run }, commit, step);
  if (result.kind === 'refused') return `${result.hook}: ${result.output.split('\n')[0]}`;
  if (result.patch === '') {
    expect([git(checkout, 'rev-parse', 'HEAD'), git(checkout, 'status', '--short')]).toEqual([commit, '']);
    return result.message;
  }
  const tree = await patchedTree(repository.git, commit, Buffer.from(result.patch, 'base64'));
  return git(path, 'diff', '--name-only', commit, tree)
    .split('\n')
    .map((name) => `${name}: ${git(path, 'show', `${tree}:${name}`)}`);
}

const LEAK = { 'a.txt': 'PASSWORD\n' };
const FOUND = 'pre-commit: Found one';
const hooksPath = (folder: string) => (site) => git(site, 'config', 'core.hooksPath', folder);

test("a project with only git's samples has no hooks, and an author cannot bring one", async () => {
  expect(await judge({}, { '.husky/pre-commit': 'exit 1' })).toBeNull();
});

test("the owner's hooks judge the change, wherever they are kept", async () => {
  const hooks = { 'pre-commit': script('. "$(dirname "$0")/scan"'), scan: SCANNER };
  expect(await judge({}, LEAK, (site) => writeFiles(join(site, '.git/hooks'), hooks))).toBe(FOUND);
  const elsewhere = (site) => {
    writeFiles(join(site, '../my hooks'), hooks);
    hooksPath(join(site, '../my hooks'))(site);
  };
  expect(await judge({}, LEAK, elsewhere)).toBe(FOUND);
  expect(await judge({}, { 'a.txt': 'fine\n' }, elsewhere)).toBe('TASK-1: Work\n');
});

test.each([
  ['.husky/pre-commit', SCANNER, undefined],
  ['.husky/pre-commit', script(`. "$(dirname "$0")/_/husky.sh"\n${SCANNER}`), hooksPath('.husky')],
  ['web/.husky/pre-commit', SCANNER, hooksPath('web/.husky/_')],
  ['.githooks/pre-commit', script(SCANNER), undefined],
  ['tools/pre-commit', script(SCANNER), hooksPath('tools')],
  ['bin/lint', script(SCANNER), (site) => symlinkSync('../../bin/lint', join(site, '.git/hooks/pre-commit'))],
])("the base's %s runs, and never the author's", async (path, hook, install) => {
  expect(await judge({ [path]: hook }, { ...LEAK, [path]: script('exit 0') }, install)).toBe(FOUND);
  expect(await judge({ [path]: hook }, { [path]: script('exit 1') }, install)).toBe('TASK-1: Work\n');
});

test("deleting a hook, or changing its script or its settings, does not get past it, and the author's version is judged", async () => {
  const onBase = {
    '.husky/pre-commit': 'sh bin/scan.sh',
    'bin/scan.sh': `grep -q strict package.json || exit 0; test -e .lintstagedrc && exit 0; ${SCANNER}`,
    'package.json': '{"lint-staged":"strict"}',
  };
  const edits = [
    { '.husky/pre-commit': null },
    { 'bin/scan.sh': '' },
    { 'package.json': '{}' },
    { '.lintstagedrc': '{}' },
  ];
  for (const edit of edits) {
    expect(await judge(onBase, { ...LEAK, ...edit }), Object.keys(edit)[0]).toBe(FOUND);
    expect(await judge(onBase, edit)).toBe('TASK-1: Work\n');
  }
  expect(await judge(onBase, { 'bin/scan.sh': '# PASSWORD\n' })).toBe(FOUND);
});

test("a package.json script that a hook leads to is the base's, and any other is the author's", async () => {
  const manifest = (more = {}) => ({
    'package.json': JSON.stringify({ scripts: { lint: 'npm run -s scan', scan: 'sh scan.sh', ...more } }),
  });
  const onBase = { '.husky/pre-commit': 'npm run -s lint', 'scan.sh': SCANNER, ...manifest() };
  expect(await judge(onBase, { ...LEAK, ...manifest({ scan: 'true' }) })).toBe(FOUND);
  expect(await judge(onBase, { ...LEAK, 'scan.sh': '' })).toBe(FOUND);
  const shows = { '.husky/pre-commit': 'grep -o mine package.json; exit 1', ...manifest() };
  expect(await judge(shows, manifest({ test: 'mine', start: 'x' }))).toBe('pre-commit: mine');
});

test.each([
  ['cp tools/pre-commit .git/hooks/', {}],
  ['git config core.hooksPath tools', {}],
  ['sh install.sh', { 'install.sh': 'ln -s ../../tools/pre-commit .git/hooks/' }],
])('a hook that only setup installs judges the change: %s', async (command, files) => {
  const onBase = { 'tools/pre-commit': script(SCANNER), ...files };
  expect(await judge(onBase, LEAK, undefined, [command])).toBe(FOUND);
  expect(await judge(onBase, { 'a.txt': 'fine\n' }, undefined, [command])).toBe('TASK-1: Work\n');
});

test('what a hook rewrites is kept if git would commit it, or if the hook asks for it to be staged', async () => {
  const shout = 'for f in a.txt b.txt; do tr a-z A-Z < $f > .git/t; cat .git/t > $f; done';
  const under = (hook) => judge({ '.husky/pre-commit': hook, 'b.txt': 'b\n' }, { 'a.txt': 'new\n' });
  expect(await under(`${shout}; git add a.txt`)).toEqual(['a.txt: NEW']);
  expect(await under(`${shout}; git diff --quiet a.txt`)).toEqual(['a.txt: NEW']);
  expect(await under(shout)).toBe('TASK-1: Work\n');
});

test('a commit-msg hook may refuse the message, or add to it', async () => {
  const under = (hook) => judge({ '.husky/commit-msg': hook }, { 'a.txt': 'new\n' });
  expect(await under('grep ^feat: "$1" || { echo No type; exit 1; }')).toBe('commit-msg: No type');
  expect(await under('git symbolic-ref --short HEAD >> "$1"')).toBe('TASK-1: Work\ncrewtab/TASK-1\n');
});
