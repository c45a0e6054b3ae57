import { spawnSync } from 'node:child_process';
import { chmodSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { screenChange } from '../../../src/engine/gate/screen.ts';
import { gitIn } from '../../../src/forge/project-git.ts';
import { openProject } from '../../../src/store/read/projects.ts';
import { openView } from '../../../src/store/read/view.ts';
import { excessOf } from '../../../src/task/work-limits.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { DONE, first, gateTeam } from './scenes.ts';

const SECRET = 'live-7c41e09b5d2f';

/** Screens what `edit` does in the project's folder: the tier, or the objection. */
async function screener(review = {}, files = {}) {
  const made = gateTeam({
    project: {
      checks: ['sh docs/check.sh'],
      files: { 'docs/check.sh': 'false\n', '.gitignore': '.env*\n', 'web/a.js': '', ...files },
    },
    settings: { review },
  });
  writeFiles(made.site, { 'web/.env.local': `STRIPE_KEY=${SECRET}\n`, '.env.example': 'API_KEY=your-key-goes-here\n' });
  const task = await made.add('sage', 'Anything');
  const { team } = await openView(made.root);
  const project = await openProject(team, 'site');
  const screen = async (edit) => {
    if (typeof edit === 'function') edit((path) => join(made.site, path));
    else writeFiles(made.site, edit);
    git(made.site, 'add', '-A');
    const to = git(made.site, 'write-tree');
    git(made.site, 'reset', '--hard');
    git(made.site, 'clean', '-ffd');
    const { tier, objection } = await screenChange(team, task, project, { git: gitIn(made.site), from: 'main', to });
    return objection?.headline ?? tier;
  };
  return { screen, site: made.site };
}

test('by default, tier 1 is for plain documents', async () => {
  const { screen } = await screener();
  expect(await screen({ 'docs/a/b.rst': 'x', 'README.md': 'x' })).toBe(1);
  for (const path of ['docs/conf.py', 'docs/a.mdx', 'docs/requirements.txt', 'docs/package.json', 'docs/check.sh']) {
    expect(await screen({ [path]: 'x' }), path).toBe(2);
  }
  expect(await screen({ '.husky/pre-commit': 'x' })).toBe(3);
});

test("a team's own globs let no program, manifest, link or binary through unread", async () => {
  const { screen } = await screener({ tier1: ['docs/**'] });
  expect(await screen({ 'docs/a.html': 'x', 'docs/shot.png': '\0' })).toBe(1);
  const edits = [
    { 'docs/check.sh': 'true\n' },
    { 'docs/package.json': '{"scripts":{"postinstall":"x"}}' },
    { 'docs/a.md': '\0' },
    { 'docs/a.md': 'x'.repeat(2 ** 20 + 1) },
    (at) => symlinkSync('../web/a.js', at('docs/a.md')),
    (at) => {
      writeFiles(at('docs'), { 'a.md': 'x' });
      chmodSync(at('docs/a.md'), 0o755);
    },
  ];
  for (const [at, edit] of edits.entries()) expect(await screen(edit), `edit ${at}`).toBe(2);
});

test('a huge file, a nested repository or a link out of the project goes back', async () => {
  const { screen } = await screener();
  const huge = (at) => {
    writeFiles(at('docs'), { 'film.bin': '' });
    truncateSync(at('docs/film.bin'), 150 * 2 ** 20);
  };
  expect(await screen(huge)).toBe('It adds a file over 5 MB: docs/film.bin (150 MB)');
  const nest = (at) => makeRepository(at('docs/theme'), { a: '' });
  expect(await screen(nest)).toBe('It adds a git repository that is no submodule: docs/theme');
  const submodule = (at) => {
    nest(at);
    writeFiles(at('.'), { '.gitmodules': '[submodule "theme"]\npath = docs/theme\nurl = ../theme\n' });
  };
  expect(await screen(submodule)).toBe(2);
  for (const target of ['../../team/.env', '/somewhere/else', '../web/.env.local', '../.git/config']) {
    expect(await screen((at) => symlinkSync(target, at('docs/a.md'))), target).toMatch(/^It adds a link.*: docs\/a.md/);
  }
});

test('new files are counted, and moved ones are not', async () => {
  const many = (folder) =>
    Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`${folder}/${at}`, `${folder}${at}`]));
  const { screen, site } = await screener({}, many('old'));
  expect(await screen(many('.venv'))).toBe('It adds 1001 files, and the limit is 1000: .venv/ (1001)');
  expect(await screen(() => git(site, 'mv', 'old', 'new'))).toBe(2);
});

test('many files that are each small enough have a limit together', () => {
  const files = (count) =>
    Array.from({ length: count }, (_, at) => ({ path: `data/${at}`, bytes: 5 * 2 ** 20, isNew: true }));
  expect(excessOf(files(10))).toBeNull();
  expect(excessOf(files(11)).headline).toBe('It adds 55 MB, and the limit is 50 MB: data/ (55 MB)');
});

test("the project's own secrets are looked for in files, names and links", async () => {
  const { screen } = await screener();
  expect(await screen({ 'a.js': SECRET })).toBe('It puts a secret into: a.js');
  expect(await screen({ [`${SECRET}.js`]: '' })).toMatch(/^It puts a secret into/);
  expect(await screen((at) => symlinkSync(SECRET, at('link')))).toBe('It puts a secret into: link');
  expect(await screen({ 'a.js': 'your-key-goes-here' })).toBe(2);
});

test("a project's secret that a check prints, or a commit message holds, is stored nowhere", async () => {
  const team = gateTeam({
    project: { checks: ['cat "$HOME/key"'], files: { '.gitignore': '.env\n' } },
    work: `echo x > a.txt; git add a.txt; git -c user.name=A -c user.email=a@example.com commit -m "Use $(cat "$HOME/key")"; ${DONE}`,
  });
  writeFiles(team.site, { '.env': `STRIPE_KEY=${SECRET}\n` });
  writeFiles(team.env.HOME, { key: SECRET });
  await team.add('sage', 'Pay');
  await team.beat();
  expect([(await team.get(1)).status, team.read('workspace/TASK-1-review.md')]).toEqual([
    'completed',
    expect.stringContaining('[redacted]'),
  ]);
  expect(team.git('log', '-p', '--all') + git(team.site, 'log', '-p', '--all')).not.toContain(SECRET);
  const local = join(team.root, '.crewtab');
  const holding = (text) => spawnSync('grep', ['-rlF', text, 'run', 'cache'], { cwd: local, encoding: 'utf8' }).stdout;
  expect([holding(SECRET), holding('[redacted]')]).toEqual(['', expect.stringContaining('run/trees/')]);
  expect(statSync(local).mode & 0o777).toBe(0o700);
});

test('output with no project has the same limits', async () => {
  const team = gateTeam({
    work: `if ${first('install')}; then mkdir .venv; (cd .venv; seq 1200 | xargs touch); else echo .venv > .gitignore; fi
      echo Found > report.md; ${DONE} 2>> "$OUT/told"`,
  });
  await team.add('sage', 'Research');
  await team.beat();
  expect(team.readOut('told')).toContain('It adds 1201 files, and the limit is 1000: .venv/ (1200)');
  expect((await team.get(1)).status).toBe('completed');
  expect(team.git('log', '--format=', '--name-only')).not.toContain('.venv/');
  expect(team.git('ls-files')).toContain('report.md');
  expect(team.readOut('prompt-review-TASK-1')).toContain('\n .gitignore\n report.md\n\n=== ');
});
