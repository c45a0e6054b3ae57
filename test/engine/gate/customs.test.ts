import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacks } from '../../support/needs.ts';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { DONE, first, gateTeam } from './scenes.ts';

const lacksSigner = lacks('ssh-keygen', spawnSync('ssh-keygen', ['-?']).error?.message ?? null);
const onMain = (team, format: string) => git(team.site, 'log', '-1', `--format=${format}`, 'main');
const paused = async (team) => (await team.json('status')).needsYou.map(({ text }) => text).join('\n');

test.skipIf(lacksSigner)(
  'the commit is worded, addressed and signed, and a failing signer pauses the project',
  async () => {
    const team = gateTeam({
      project: { commit_message: 'feat: {{title}} ({{id}})', commit_email: 'me+{{agent}}@example.com' },
      settings: { review: 'none' },
    });
    const key = join(team.out, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    writeFiles(team.out, { signers: `* ${readFileSync(`${key}.pub`, 'utf8')}` });
    const config = {
      'commit.gpgSign': 'true',
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'gpg.ssh.allowedSignersFile': join(team.out, 'signers'),
    };
    for (const [name, value] of Object.entries(config)) git(team.site, 'config', name, value);
    renameSync(key, `${key}.away`);
    await team.add('sage', 'Add refunds');
    await team.beat();
    expect([await paused(team), team.onMain()]).toEqual([
      expect.stringMatching(/site is paused.*cannot sign/),
      ['README.md'],
    ]);
    renameSync(`${key}.away`, key);
    await team.runUntilIdle();
    expect(onMain(team, '%G? %an %ae %cn%n%B')).toBe(
      'G sage me+sage@example.com Owner\nfeat: add refunds (TASK-1)\n\nWrote it\n\nTask: TASK-1',
    );
    expect([await paused(team), team.sessionsRun()]).toEqual(['', ['work sage 1']]);
  },
);

test("a hook's refusal goes back to the author, what it rewrites is checked and lands, and so does its trailer", async () => {
  const team = gateTeam({
    project: {
      checks: ['grep -x FINE a.txt'],
      files: {
        '.husky/pre-commit':
          'if grep -i leak a.txt; then exit 1; fi; test -e a.txt || exit 0; tr a-z A-Z < a.txt > t; mv t a.txt; git add a.txt',
      },
    },
    work: `if ${first('leak')}; then echo leak > a.txt; : > .husky/pre-commit; else echo fine > a.txt; git checkout main .husky; fi; ${DONE}`,
  });
  writeFiles(team.site, { '.git/hooks/commit-msg': '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n' });
  await team.add('sage', 'Work');
  await team.beat();
  expect(team.read('workspace/TASK-1-review.md')).toMatch(/"pre-commit hook" failed.*leak/s);
  expect([git(team.site, 'show', 'main:a.txt'), onMain(team, '%(trailers)')]).toEqual([
    'FINE',
    'Task: TASK-1\nChange-Id: I1',
  ]);
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work sage 1', 'review riley 1']);
  await until(() => git(team.site, 'branch', '--list', 'crewtab/*') === '', 'the merged branch is deleted');
});

test('a rewrite that breaks the checks does not land', async () => {
  const team = gateTeam({
    project: {
      checks: ['! grep -s broken TASK-1.txt'],
      files: { '.husky/pre-commit': 'echo broken > TASK-1.txt; git add TASK-1.txt' },
    },
    limits: { sessions_per_task: 1 },
  });
  await team.add('sage', 'Work');
  await team.beat();
  expect([team.onMain(), team.read('workspace/TASK-1-review.md')]).toEqual([
    ['.husky/pre-commit'],
    expect.stringContaining('broken'),
  ]);
});

test('a refused message pauses the project and costs the task nothing, until the setting is mended', async () => {
  const team = gateTeam({
    project: {
      commit_message: 'Do {{title}}',
      files: { '.husky/commit-msg': 'grep -q ^feat: "$1" || { echo No type; exit 1; }' },
    },
    settings: { review: 'none' },
  });
  await team.add('sage', 'First');
  await team.beat();
  await team.add('kai', 'Second');
  const head = team.head();
  await team.beat();
  expect(await paused(team)).toMatch(/site is paused.*projects.site.commit_message.*No type/);
  expect(await team.get(1)).toMatchObject({ status: 'in-review', strikes: 0, returned: null });
  expect([team.sessionsRun(), team.git('log', '--format=%s', `${head}..`)]).toEqual([
    ['work sage 1'],
    expect.not.stringContaining('TASK-1'),
  ]);
  team.retype('crewtab.yaml', 'Do {{title}}', '"feat: {{title}}"');
  await team.runUntilIdle();
  expect(git(team.site, 'log', '-2', '--format=%s', 'main')).toBe('feat: second\nfeat: first');
});

test('a hook that cannot run pauses the project, and one that fails with the checks gets main mended', async () => {
  const outcome = async (checks) => {
    const team = gateTeam({
      project: { checks, files: { '.husky/pre-commit': 'no-such-linter' } },
      work: `touch a; [ $CREWTAB_TASK = TASK-1 ] && ${DONE}`,
      limits: { attempts: 1 },
    });
    await team.add('sage', 'Work');
    await team.beat();
    return [
      (await paused(team)).includes('site is paused'),
      (await team.all()).map(({ mends }) => mends).filter(Boolean),
    ];
  };
  expect(await outcome(['true'])).toEqual([true, []]);
  expect(await outcome(['false'])).toEqual([false, ['false']]);
});

test('doctor meets the setup, the hooks, the checks and the signer as cron would, and changes nothing', async () => {
  const team = gateTeam({
    project: {
      setup: ['touch installed'],
      checks: ['test -e installed', 'test -n "$ONLY_IN_SHELL"'],
      files: { '.husky/commit-msg': 'grep -q ^feat: "$1"' },
    },
    settings: { env: ['ONLY_IN_SHELL'] },
    env: { ONLY_IN_SHELL: 'yes' },
  });
  git(team.site, 'config', 'commit.gpgSign', 'true');
  git(team.site, 'config', 'gpg.program', 'false');
  const state = () => git(team.site, 'for-each-ref') + git(team.site, 'status', '--short', '--ignored');
  const before = state();
  const findings = async () =>
    JSON.parse((await team.run('--json', 'doctor')).stdout)
      .findings.filter(({ area }) => area === 'projects')
      .slice(1)
      .map(({ level, detail }) => `${level} ${detail}`);
  expect(await findings()).toEqual(
    [/^fault The commit-msg hook/, /^fault .*check "test -n/, /^fault git cannot sign/].map((it) =>
      expect.stringMatching(it),
    ),
  );
  git(team.site, 'config', 'commit.gpgSign', 'false');
  team.retype('crewtab.yaml', /( +) {2}- test -n.*\n/, '$1commit_message: "feat: {{title}}"\n');
  expect(await findings()).toEqual([
    'ok site: its hooks accept "feat: add a sample"',
    'ok site: a fresh checkout works; touch installed; test -e installed',
  ]);
  expect(state()).toBe(before);
});
