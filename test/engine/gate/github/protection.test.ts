import { execFileSync, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacks } from '../../../support/needs.ts';
import { git } from '../../../support/scratch.ts';
import { APPROVE, DONE, first } from '../scenes.ts';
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
  hub.isExempt = true;
  await team.beat();
  expect((await team.get(1)).waiting).toContain("needs a person's approval");
  // Under a ruleset GitHub may give no decision on the reviews.
  hub.protection.approval = false;
  hub.rules = [{ type: 'pull_request', parameters: { required_approving_review_count: 1 } }];
  await hub.as('stranger', 'POST', '/pulls/1/reviews', { event: 'APPROVE' });
  await team.beat();
  expect(await team.get(1)).toMatchObject({ waiting: expect.stringContaining("needs a person's approval") });
  const parameters = { require_code_owner_review: true, required_review_thread_resolution: true };
  hub.rules = [{ type: 'pull_request', ruleset_id: 1, parameters }];
  hub.protection.linear = true;
  const waitsFor = async (state, words: string) => {
    Object.assign(hub, state);
    await team.beat();
    expect((await team.get(1)).waiting).toContain(words);
  };
  // No file has an owner. Then one has, who answers without approving.
  await waitsFor({ threads: [false] }, 'is not resolved');
  await waitsFor({ threads: [true], owners: [false] }, "needs a person's approval");
  await hub.as('person', 'POST', '/pulls/1/reviews', { event: 'APPROVE', body: 'Good' });
  await waitsFor({ owners: [false, true] }, "code owner's review is still requested");
  // One of a file's two owners is enough, which GitHub tells a token that it binds.
  await waitsFor({ isExempt: false }, 'do not allow the method "merge"');
  Object.assign(hub, { isExempt: true, owners: [false, false] }).protection.linear = false;
  await team.beat();
  expect([team.onMain(hub.bare), team.sessionsRun()]).toEqual([['README.md', 'TASK-1.txt'], ['work sage 1']]);
});

test('a pull request that must be up to date is brought there, waits for its CI, and is not reviewed again', async () => {
  const { hub, team, pushAsPerson } = await onGitHub({}, { work: `echo a > code.js; ${DONE}`, review: APPROVE });
  hub.protection.upToDate = true;
  await team.add('sage', 'Code');
  await team.beat();
  const pushed = git(hub.bare, 'rev-parse', 'crewtab/TASK-1');
  pushAsPerson('main', { 'theirs.js': '' });
  hub.runs = (commit) => (commit === pushed ? green : [{ name: 'lint', conclusion: null }]);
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
  const pushed = git(hub.bare, 'rev-parse', 'crewtab/TASK-1');
  const main = git(hub.bare, 'rev-parse', 'main');
  hub.runs = (commit) => [
    { id: 7, name: 'tests', conclusion: commit === pushed ? 'failure' : 'success' },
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

test.skipIf(missing('git-lfs', 'version'))("LFS files go with the branch, and other people's come", async () => {
  const work = `cat *.bin > "$OUT/seen"; echo picture > logo.bin; ${DONE}`;
  const { hub, team, pushAsPerson } = await onGitHub({}, { ...UNREVIEWED, work });
  const uploads = join(hub.bare, 'uploads');
  const pointer = (text: string) => {
    writeFileSync(join(uploads, hash('sha256', text)), text);
    return `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', text)}\nsize ${text.length}\n`;
  };
  // The owner's clone has never seen LFS.
  pushAsPerson('main', { '.gitattributes': '*.bin filter=lfs -text\n', 'theirs.bin': pointer('theirs\n') });
  await team.add('sage', 'Draw');
  await team.beat();
  expect(team.readOut('seen')).toBe('theirs\n');
  expect(readFileSync(join(uploads, hash('sha256', 'picture\n')), 'utf8')).toBe('picture\n');
  pushAsPerson('crewtab/TASK-1', { 'added.bin': pointer('added\n') });
  hub.runs = () => green;
  await team.beat();
  expect(await team.get(1)).toMatchObject({ waiting: null, status: 'completed' });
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

test('cancelling a task takes its pull request out of the queue and closes it, at once and only once', async () => {
  const { hub, team } = await onGitHub({}, UNREVIEWED);
  hub.protection.queue = true;
  hub.runs = () => green;
  await team.add('sage', 'Code');
  await team.beat();
  expect(hub.queue.size).toBe(1);
  await team.ok('cancel', 'TASK-1');
  expect([(await hub.as('person', 'GET', '/pulls/1')).state, hub.queue.size]).toEqual(['closed', 0]);
  const asked = hub.requests.length;
  await team.beat();
  expect(hub.requests.length).toBe(asked);
});

test("an open conversation keeps work out of the merge queue, and a member's comment takes it out", async () => {
  const work = `if ${first('go')}; then echo a > code.js; ${DONE}; else crewtab block TASK-1 --reason Asked; fi`;
  const { hub, team } = await onGitHub({}, { ...UNREVIEWED, work });
  Object.assign(hub, { threads: [true, false], runs: () => green }).protection.queue = true;
  await team.add('sage', 'Code');
  await team.beat();
  expect([(await team.get(1)).waiting, hub.queue.size]).toEqual([expect.stringContaining('is not resolved'), 0]);
  hub.threads = [true, true];
  await hub.as('stranger', 'POST', '/issues/1/comments', { body: 'Stop' });
  await team.beat();
  expect(hub.queue.size).toBe(1);
  await hub.as('person', 'POST', '/issues/1/comments', { body: 'Not before Friday' });
  await team.beat();
  expect([hub.queue.size, team.readOut('prompt-work-TASK-1')]).toEqual([
    0,
    expect.stringContaining('Not before Friday'),
  ]);
});

test('no session is paid for a failure with no log, or twice for the same one', async () => {
  const { hub, team } = await onGitHub({}, { ...UNREVIEWED, work: `echo a > code.js; ${DONE}` });
  const main = git(hub.bare, 'rev-parse', 'main');
  hub.runs = (commit) => [{ id: 7, name: 'tests', conclusion: commit === main ? 'success' : 'failure' }];
  await team.add('sage', 'Code');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ attempts: 1, waiting: expect.stringContaining('failed with no log') });
  hub.logs[7] = 'The runner lost its network\n';
  await team.beat();
  expect(await team.get(1)).toMatchObject({ attempts: 2, waiting: expect.stringContaining('found nothing to change') });
  hub.runs = () => green;
  await team.beat();
  expect(await team.get(1)).toMatchObject({ attempts: 2, status: 'completed' });
});

test("a pull request of another branch is not the task's, whatever its number", async () => {
  const { hub, team, pushAsPerson } = await onGitHub({}, UNREVIEWED);
  await team.add('sage', 'Code');
  await team.beat();
  git(hub.bare, 'branch', 'theirs', 'main');
  pushAsPerson('theirs', { 'theirs.js': '' });
  await hub.as('stranger', 'POST', '/pulls', { head: 'theirs', base: 'main', title: 'Mine' });
  team.retype('queues/sage/TASK_QUEUE.md', '/pull/1', '/pull/2');
  hub.runs = () => green;
  await team.beat();
  expect(team.onMain(hub.bare)).toEqual(['README.md', 'TASK-1.txt']);
});
