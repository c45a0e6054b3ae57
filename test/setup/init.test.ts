import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { init } from '../../src/setup/init/init.ts';
import { findRoot } from '../../src/store/read/team.ts';
import { inProcess } from '../support/runtime.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch, writeFiles } from '../support/scratch.ts';
import { makeMachine } from './machine.ts';

test('the published files lay out a team with empty queues, in one commit, and a second run changes nothing', async () => {
  const { home, run, read, json, write } = makeMachine();
  const { files } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
  for (const path of [
    'package.json',
    ...files.filter((entry) => !entry.startsWith('!')).map((entry) => entry.replace(/\/\*.*/, '')),
  ]) {
    cpSync(join(PACKAGE_ROOT, path), join(home, 'package', path), { recursive: true });
  }
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(home, 'package/node_modules'));
  write({ 'package/queues/sage/TASK_QUEUE.md': '## TASK-1: Not for you\n' });
  const [root, bin] = [join(home, 'my team'), join(home, 'package/bin/crewtab.js')];

  const first = await run(['init', 'my team'], {}, bin);
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(first.stdout).toContain(`cd '${root}'`);
  expect(git(root, 'status', '--porcelain', '--branch')).toBe('## main');
  expect(git(root, 'ls-files', '--stage', 'scripts')).toMatch(/^100755 .*scripts\/dispatch-work.sh$/m);
  expect(read('my team/.gitignore')).toBe('.env\n.crewtab/\n');
  expect(read('my team/.crewtab/program')).toBe(`${process.execPath}\n${bin}\n`);
  expect(await run(['-C', root, 'list', '--json'])).toEqual({ code: 0, stdout: '[]\n', stderr: '' });

  expect(await json(['-C', root, 'init'])).toMatchObject({ code: 0, written: [], kept: [], problems: [] });
  expect(git(root, 'rev-list', '--count', 'HEAD')).toBe('1');
});

const APP = {
  'package.json': JSON.stringify({ scripts: { lint: 'eslint .', test: 'vitest run' } }),
  'pnpm-lock.yaml': '',
  'src/a.js': '1\n',
};
const inApp = (files = {}) => {
  const code = makeRepository(join(scratch(), 'My App'), { ...APP, ...files });
  return { code, root: `${code}-team`, run: (input = {}, from = code) => inProcess(from).run(init, input) };
};
const settingsOf = (root) => parse(readFileSync(join(root, 'crewtab.yaml'), 'utf8'));

test('in a code repository the team goes beside it, no file there changes, and init says what it chose', async () => {
  const { home, run, json, read, write } = makeMachine();
  const code = makeRepository(join(home, 'app'), APP);
  git(code, 'branch', '-m', 'master');
  git(code, 'switch', '-c', 'feature');
  write({ 'app/staged.js': '1\n', 'app/src/a.js': '2\n', 'app/.git/hooks/commit-msg': '#!/bin/sh\nexit 1\n' });
  git(code, 'add', 'staged.js');
  const state = () => [git(code, 'status', '--porcelain', '--ignored'), git(code, 'for-each-ref')];
  const before = state();

  const { stdout } = await run(['-C', 'app/src', 'init']);
  expect(stdout).toMatch(/branch +master\n +package manager +pnpm\n.*--frozen-lockfile\n.*pnpm run lint && pnpm test/);
  expect(parse(read('app-team/crewtab.yaml')).projects).toEqual({
    app: {
      path: '../app',
      branch: 'master',
      setup: ['pnpm install --frozen-lockfile'],
      checks: ['pnpm run lint', 'pnpm test'],
    },
  });
  expect(await json(['-C', 'app', 'add', 'pax', 'First'])).toMatchObject({ code: 0, id: 'TASK-1' });
  expect(git(join(home, 'app-team'), 'log', '--format=%an')).toBe('Owner\nOwner');
  expect(state()).toEqual(before);
});

test('three commands in a code repository end in one commit there', async () => {
  const { home, run, read, write } = makeMachine();
  const code = makeRepository(join(home, 'app'), { Makefile: 'all:\n', '.claude/agents/dev.md': 'Build.\n' });
  write({ 'agent.sh': `#!/bin/sh\necho Hello > NOTES.md; crewtab done "$CREWTAB_TASK" --summary Wrote\n` });
  await run(['-C', code, 'init']);
  const scripted = read('app-team/crewtab.yaml')
    .replace('runner: claude-code', `runner: { command: [${home}/agent.sh] }\nsandbox: off`)
    .replace('limits:', 'limits:\n  free_disk_mb: 0\n  free_memory_mb: 0');
  write({ 'app-team/crewtab.yaml': scripted });
  await run(['-C', code, 'add', 'dev', 'Write notes']);
  await run(['-C', code, 'run', '--until-idle']);
  expect(git(code, 'log', '--first-parent', '--format=%s').split('\n')).toHaveLength(2);
  expect(git(code, 'diff', '--name-only', 'HEAD~')).toBe('NOTES.md');
  expect((await run(['-C', code, 'list'])).stdout).toMatch(/^No open tasks\..*list --all/s);
});

test('the team is found from subfolders and worktrees, and after the two have moved together', async () => {
  const { code, root, run } = inApp();
  const linked = join(scratch(), 'linked');
  git(code, 'worktree', 'add', linked);
  expect(await run({}, linked)).toMatchObject({ root, project: { name: 'my-app', path: '../My App' } });
  expect([code, join(code, 'src'), join(linked, 'src')].map(findRoot)).toEqual([root, root, root]);
  expect(await run()).toMatchObject({ root, written: [] });

  const moved = join(scratch(), 'moved');
  renameSync(dirname(code), moved);
  expect(findRoot(join(moved, 'My App'))).toBe(join(moved, 'My App-team'));
  renameSync(join(moved, 'My App-team'), join(moved, 'crew'));
  expect(() => findRoot(join(moved, 'My App'))).toThrow('no longer in');
  await run({ team: '../crew' }, join(moved, 'My App'));
  expect(findRoot(join(moved, 'My App'))).toBe(join(moved, 'crew'));
});

test("a folder that is taken, inside the code, or another project's team is refused", async () => {
  const { code, root, run } = inApp();
  writeFiles(root, { 'notes.md': 'Mine\n' });
  await expect(run()).rejects.toThrow('is not empty');
  await expect(run({ dir: 'team' })).rejects.toThrow('inside the repository');
  await expect(run({ team: 'team' })).rejects.toThrow('inside the repository');
  writeFiles(root, { 'crewtab.yaml': 'agents: [sage]\n' });
  await expect(run()).rejects.toThrow('does not work on');
  expect([readdirSync(root), readdirSync(code).includes('team')]).toEqual([['crewtab.yaml', 'notes.md'], false]);
  const loose = scratch();
  writeFiles(loose, APP);
  await expect(run({}, loose)).rejects.toThrow('not in a git repository');
});

test('a repository that git cannot read is not taken for a plain folder', async () => {
  const { code, run } = inApp();
  git(code, 'config', 'core.repositoryFormatVersion', '9');
  await expect(run()).rejects.toThrow('git cannot work in');
  await expect(run({ dir: 'team' })).rejects.toThrow('git cannot work in');
});

test('a commit that fails leaves no file behind, and the next try works', async () => {
  const { code, root, run } = inApp();
  git(code, 'init', root);
  writeFiles(root, { '.git/hooks/pre-commit': '#!/bin/sh\necho not today; exit 1\n' });
  await expect(run()).rejects.toThrow('git commit failed');
  expect(readdirSync(root).sort()).toEqual(['.crewtab', '.git']);
  rmSync(join(root, '.git/hooks/pre-commit'));
  expect((await run()).written).toContain('crewtab.yaml');
});

test('a folder that the repository above ignores is a team of its own', async () => {
  const { code, run } = inApp({ '.gitignore': 'private/\n' });
  expect(await run({ dir: 'private' })).toMatchObject({ repository: join(code, 'private'), project: null });
});

test('.claude/agents is copied in, named by frontmatter, and what cannot be used is reported', async () => {
  const reviewer = '\uFEFF---\r\nname: Code Reviewer\r\ndescription: Use: often\r\n---\r\nReview.';
  const { root, run } = inApp({
    '.claude/agents/a.md': reviewer,
    '.claude/agents/api/AGENT.md': '---\nname: "backend" # ours\n---\nBuild.\n',
    '.claude/agents/broken.md': '---\nlevel: wizard\n---\nWork.\n',
    '.claude/agents/tech_lead.md': '---\ntools: Read, Grep\n---\nLead.\n',
    '.claude/agents/ui/AGENT.md': 'Draw.\n',
    '.claude/agents/web/broken.md': 'Find broken links.\n',
    '.claude/agents/README.md': '# Our agents\n',
  });
  expect(await run()).toMatchObject({
    added: [],
    coder: 'backend',
    problems: [{ path: 'agents/broken.md', line: 2, severity: 'error' }],
  });
  expect(settingsOf(root)).toMatchObject({
    agents: ['code-reviewer', 'backend', 'broken', 'tech_lead', 'ui', 'broken-2'],
    manager: 'tech_lead',
    review: { reviewer: 'code-reviewer' },
  });
  expect(readFileSync(join(root, 'agents/code-reviewer.md'), 'utf8')).toBe(reviewer);
});

test.each([
  ['code-reviewer', '', ['pax'], 'code-reviewer'],
  ['builder', '', ['riley'], 'riley'],
  ['pax', 'tools: Read, Grep\n', ['pax-2', 'riley'], 'riley'],
])('with only %s adopted, starter roles fill what is missing', async (name, more, added, reviewer) => {
  const { root, run } = inApp({ '.claude/agents/one.md': `---\nname: ${name}\n${more}---\nWork.\n` });
  expect(await run()).toMatchObject({ agents: [name, ...added], problems: [] });
  expect(settingsOf(root).review).toEqual({ reviewer });
});
