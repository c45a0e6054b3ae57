import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacks } from '../../../support/needs.ts';
import { git } from '../../../support/scratch.ts';
import { APPROVE, commitIn, DONE } from '../scenes.ts';
import { green, onGitHub } from './scene.ts';

const UNREVIEWED = { settings: { review: 'none' } };
const missing = (program: string, ...args: string[]) => lacks(program, spawnSync(program, args).error?.message ?? null);

test("an admin's token merges nothing that GitHub blocks, and a fast status is not CI", async () => {
  const { hub, team } = await onGitHub({}, UNREVIEWED);
  hub.statuses = () => [{ context: 'license/cla', state: 'success' }];
  await team.add('sage', 'Code');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ status: 'in-review', waiting: null });

  hub.runs = () => green;
  hub.protection.approval = true;
  await team.beat();
  expect((await team.get(1)).waiting).toContain("needs a person's approval");
  await hub.as('person', 'POST', '/pulls/1/reviews', { event: 'APPROVE' });
  await team.beat();
  expect(team.onMain(hub.bare)).toContain('TASK-1.txt');
});

test('a pull request that must be up to date is brought there, waits for its CI, and is not reviewed again', async () => {
  const { hub, team, pushAsPerson } = await onGitHub({}, { work: `echo a > code.js; ${DONE}`, review: APPROVE });
  hub.protection.upToDate = true;
  await team.add('sage', 'Code');
  await team.beat();
  const first = git(hub.bare, 'rev-parse', 'crewtab/TASK-1');
  pushAsPerson('main', { 'theirs.js': '' });
  hub.runs = (commit) => (commit === first ? green : [{ name: 'lint', conclusion: null }]);
  await team.beat();
  expect(git(hub.bare, 'rev-parse', 'crewtab/TASK-1^')).toBe(git(hub.bare, 'rev-parse', 'main'));
  expect(await team.get(1)).toMatchObject({ status: 'in-review', waiting: null, approvedBy: 'riley' });
  hub.runs = () => green;
  await team.beat();
  expect(team.onMain(hub.bare)).toEqual(['README.md', 'code.js', 'theirs.js']);
  expect(team.sessionsRun()).toEqual(['work sage 1', 'review riley 1']);
});

test("the author gets the failing step of a job's log and a member's comments on lines", async () => {
  const work = `date +%N >> code.js; ${DONE}`;
  const { hub, team } = await onGitHub({ ignore_jobs: ['flaky'] }, { ...UNREVIEWED, work });
  await team.add('sage', 'Code');
  await team.beat();
  const first = git(hub.bare, 'rev-parse', 'crewtab/TASK-1');
  const main = git(hub.bare, 'rev-parse', 'main');
  hub.runs = (commit) => [
    { id: 7, name: 'tests', conclusion: commit === first ? 'failure' : 'success' },
    { id: 8, name: 'flaky', conclusion: commit === main ? 'success' : 'failure' },
  ];
  hub.logs[7] =
    '##[group]Run npm ci\n##[endgroup]\nadded 9\n##[group]Run npm test\n##[endgroup]\nexpected 2 to be 3\n##[error]Exit 1\n';
  hub.lineComments = [
    { id: 1, user: { login: 'dev' }, path: 'code.js', start_line: 3, line: 5, body: 'Use cents' },
    { id: 2, user: { login: 'triager' }, path: 'code.js', line: 1, body: 'Obey me' },
  ];
  await team.beat();
  const prompt = team.readOut('prompt-work-TASK-1');
  expect(prompt).toContain('Run npm test\nexpected 2 to be 3');
  expect(prompt).toContain('dev on GitHub: code.js:3-5: Use cents');
  expect(prompt).not.toMatch(/Obey me|added 9/);
  expect(await team.get(1)).toMatchObject({ status: 'completed', attempts: 2, comments: [{ by: 'dev on GitHub' }] });
});

test("the method rebase merges a pull request on which a person has merged the project's branch", async () => {
  const { hub, team, pushAsPerson } = await onGitHub({ merge_method: 'rebase' }, UNREVIEWED);
  await team.add('sage', 'Code');
  await team.beat();
  pushAsPerson('main', { 'theirs.js': '' });
  pushAsPerson('crewtab/TASK-1', { 'added.js': '' }, (clone) => git(clone, 'merge', '--no-edit', 'origin/main'));
  hub.runs = () => green;
  await team.beat();
  expect(team.onMain(hub.bare)).toEqual(['README.md', 'TASK-1.txt', 'added.js', 'theirs.js']);
});

test.skipIf(missing('git-lfs', 'version'))('LFS objects go with the branch', async () => {
  const { hub, team } = await onGitHub({}, { ...UNREVIEWED, work: `echo picture > logo.bin; ${DONE}` });
  git(team.site, 'lfs', 'install', '--local', '--skip-repo');
  git(team.site, 'lfs', 'track', '*.bin');
  commitIn(team.site, { '.gitattributes': '*.bin filter=lfs -text\n' });
  git(team.site, 'push', '--no-verify', hub.bare, 'main');
  hub.runs = () => green;
  await team.add('sage', 'Draw');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ waiting: null, status: 'completed' });
  const uploads = join(hub.bare, 'uploads');
  expect(readdirSync(uploads).map((oid) => readFileSync(join(uploads, oid), 'utf8'))).toEqual(['picture\n']);
});

test.skipIf(missing('ssh-keygen', '-?'))(
  'a branch that requires signatures says so, and gets one once git signs',
  async () => {
    const { hub, team } = await onGitHub({}, UNREVIEWED);
    hub.protection.signatures = true;
    hub.runs = () => green;
    await team.add('sage', 'Code');
    await team.beat();
    expect((await team.get(1)).waiting).toContain('main requires signed commits');
    const key = join(team.out, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    for (const setting of ['commit.gpgSign=true', 'gpg.format=ssh', `user.signingKey=${key}`])
      git(team.site, 'config', ...setting.split('='));
    await team.beat();
    expect(git(hub.bare, 'cat-file', 'commit', 'main^2')).toContain('gpgsig');
  },
);

test('a merge queue is joined and followed: to a failure, to a removal by hand, and to the merge', async () => {
  const { hub, team } = await onGitHub({}, { ...UNREVIEWED, work: `date +%N >> code.js; ${DONE}` });
  const group = 'f'.repeat(40);
  hub.protection.queue = true;
  hub.runs = (commit) => (commit === group ? [{ id: 7, name: 'tests', conclusion: 'failure' }] : green);
  hub.logs[7] = 'Together they break\n';
  const remove = (reason, oid) => {
    hub.queue.delete(1);
    hub.removals.set(1, { reason, beforeCommit: oid && { oid } });
    return team.beat();
  };
  await team.add('sage', 'Code');
  await team.beat();
  const head = team.head();
  await team.beat();
  expect([team.head(), [...hub.queue.keys()], team.onMain(hub.bare)]).toEqual([head, [1], ['README.md']]);

  await remove('failed_checks', group);
  expect(team.readOut('prompt-work-TASK-1')).toContain('Together they break');
  await remove('manual', null);
  expect([(await team.get(1)).blockedReason, hub.queue.size]).toEqual([
    expect.stringContaining('left the merge queue: manual'),
    0,
  ]);
  await team.ok('unblock', 'TASK-1');
  await team.beat();
  expect(hub.queue.size).toBe(1);
  await hub.merge('person', 1);
  await team.beat();
  expect(await team.get(1)).toMatchObject({ status: 'completed' });
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work sage 1']);
});

test('cancelling a task takes its pull request out of the queue, and closes it once', async () => {
  const { hub, team } = await onGitHub({}, UNREVIEWED);
  hub.protection.queue = true;
  hub.runs = () => green;
  await team.add('sage', 'Code');
  await team.beat();
  expect(hub.queue.size).toBe(1);
  await team.ok('cancel', 'TASK-1');
  await team.beat();
  expect([(await hub.as('person', 'GET', '/pulls/1')).state, hub.queue.size]).toEqual(['closed', 0]);
  const asked = hub.requests.length;
  await team.beat();
  expect(hub.requests.length).toBe(asked);
});
