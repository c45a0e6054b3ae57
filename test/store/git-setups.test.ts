import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../src/commands/files/sync.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { findRemote } from '../../src/store/git/remote.ts';
import { drive, SAGE } from '../support/in-process.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

const hook = (team, name, script) => team.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });

function signWithSsh(team) {
  const key = join(team.out, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', key],
    ['commit.gpgSign', 'true'],
  ])
    team.git('config', ...setting);
}

/** Each returns the team's root where that is a new one. */
const WORKING = {
  'a subfolder with a non-ASCII name': (team) => {
    const root = join(team.root, 'ops/équipe 1');
    mkdirSync(root, { recursive: true });
    team.git('mv', 'crewtab.yaml', 'agents', root);
    team.git('commit', '-m', 'Move');
    return root;
  },
  'a linked worktree': (team) => {
    team.git('worktree', 'add', '-b', 'team', join(team.out, 'linked'));
    return join(team.out, 'linked');
  },
  'no identity': (team) => {
    team.git('config', '--remove-section', 'user');
    team.git('config', 'user.useConfigOnly', 'true');
  },
  autocrlf: (team) => {
    team.write({ [SAGE]: '# Sage\r\n' });
    team.git('config', 'core.autocrlf', 'true');
  },
  'a hook that rewrites and stages the queue': (team) => {
    hook(team, 'pre-commit', `sed 's/^- /* /' ${SAGE} > .git/styled && cp .git/styled ${SAGE} && git add ${SAGE}`);
  },
  'settings that change what git prints': (team) => {
    const settings = [
      'color.ui always',
      'log.follow true',
      'log.showRoot false',
      'diff.relative true',
      'log.decorate full',
    ];
    for (const setting of settings) team.git('config', ...setting.split(' '));
  },
  signing: signWithSsh,
};

test.each(Object.keys(WORKING))('writes and an old copy work with %s', async (name) => {
  const team = makeTeam();
  const root = WORKING[name](team) ?? team.root;
  const owner = drive(team, root);
  await owner.add('sage', 'One');
  const opened = readFileSync(join(root, SAGE), 'utf8');
  await owner.run(start, { id: 'TASK-1' });
  await owner.run(done, { id: 'TASK-1' });
  owner.save(SAGE, opened.replace('One', 'Uno'));
  await owner.write();
  await owner.write();
  expect(await owner.tasks()).toMatchObject([{ title: 'Uno', status: 'completed' }]);
  expect(git(root, 'status', '--porcelain')).toBe('');
  expect(git(root, 'log', '--format=%s').match(/TASK-1: edited by hand|TASK_QUEUE.md: edited/g)).toHaveLength(
    name === 'autocrlf' ? 2 : 1,
  );
  expect(git(root, 'cat-file', 'commit', 'HEAD').includes('SSH SIGNATURE')).toBe(name === 'signing');
  expect(/(?<!\r)\n/.test(readFileSync(join(root, SAGE), 'utf8'))).toBe(name !== 'autocrlf');
});

test('a team in a subfolder syncs, and signs its merge', async () => {
  const team = makeTeam();
  const host = drive(team, WORKING['a subfolder with a non-ASCII name'](team));
  signWithSsh(team);
  git(team.out, 'clone', '--bare', team.root, 'remote.git');
  git(team.out, 'clone', 'remote.git', 'laptop');
  team.git('remote', 'add', 'origin', join(team.out, 'remote.git'));
  const laptop = drive(team, join(team.out, 'laptop/ops/équipe 1'));
  for (const [title, clone] of Object.entries({ laptop, host })) {
    await clone.add('sage', title);
    await clone.run(sync);
  }
  expect((await host.tasks()).map(({ title }) => title).sort()).toEqual(['host', 'laptop']);
  expect(team.git('cat-file', 'commit', 'HEAD')).toMatch(/parent.*parent.*SSH SIGNATURE/s);
});

const REFUSED = {
  'a failing hook': [(team) => hook(team, 'pre-commit', 'echo No tabs >&2; exit 1'), 'No tabs'],
  'a silent hook': [(team) => hook(team, 'commit-msg', 'exit 1'), 'hooks'],
  'a hanging hook': [
    (team) => {
      team.write({ 'crewtab.yaml': team.read('crewtab.yaml').replace('limits:', 'limits:\n  commit_time: 1s') });
      team.git('commit', '-am', 'Hurry');
      hook(team, 'pre-commit', 'sleep 600');
    },
    'did not finish',
  ],
  'a failing signer': [
    (team) => {
      signWithSsh(team);
      rmSync(join(team.out, 'key'));
    },
    'signing',
  ],
  "someone else's index.lock": [(team) => team.write({ '.git/index.lock': '' }), 'index.lock'],
  'a merge in progress': [
    (team) => {
      const other = team.git('commit-tree', '-p', 'HEAD', '-m', 'Other', 'HEAD^{tree}');
      team.git('merge', '--no-ff', '--no-commit', other);
    },
    'git merge --abort',
  ],
  'a detached HEAD': [(team) => team.git('switch', '--detach'), 'git switch main'],
  'another branch': [(team) => team.git('switch', '-c', 'trial'), 'git switch main'],
};

test.each(Object.keys(REFUSED))('%s is refused with its cause, and nothing changes', async (name) => {
  const team = makeTeam();
  const owner = drive(team);
  await owner.add('sage', 'One');
  const [arrange, cause] = REFUSED[name];
  arrange(team);
  const state = () => [
    team.read(SAGE),
    team.git('rev-parse', 'HEAD'),
    team.git('--no-optional-locks', 'status', '-s'),
    team.git('ls-files', '-s'),
  ];
  const before = state();
  await expect(owner.add('sage', 'Two')).rejects.toThrow(cause);
  expect(state()).toEqual(before);
});

test("logs are committed where the user's git ignores *.log", async () => {
  const team = makeTeam();
  writeFiles(team.env.HOME, { '.config/git/ignore': '*.log\nlogs/\n' });
  await drive(team).add('sage', 'One');
  await team.ok('heartbeat', 'sage');
  await team.quiet();
  expect(team.git('ls-files', 'logs')).toMatch(/\.log$/);
  expect(team.git('status', '--short')).toBe('');
});

test("a remote is found in a file that the team's git config includes", async () => {
  const team = makeTeam();
  expect(await findRemote(team.root)).toBeNull();
  team.write({ '.git/more': '[remote "origin"]\nurl = ../elsewhere\n' });
  team.git('config', 'include.path', 'more');
  expect(await findRemote(team.root)).toMatchObject({ name: 'origin' });
});
