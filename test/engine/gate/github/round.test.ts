import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOKEN } from '../../../support/github.ts';
import { git } from '../../../support/scratch.ts';
import { APPROVE, byTask, commitIn, DONE, first } from '../scenes.ts';
import { green, onGitHub } from './scene.ts';

test('a pull request waits for CI, gets each verdict, and is merged at the approved commit', async () => {
  const { hub, team, pushAsPerson } = await onGitHub(
    { merge_method: 'squash' },
    {
      settings: { review: { reviewer: 'riley', checklist: ['Security'] } },
      work: `env > "$OUT/agent-env"; ls > "$OUT/saw-$CREWTAB_TASK"; ${byTask({ 1: 'echo a >> auth.js' })}; ${DONE}`,
      review: `if ${first('no')}; then crewtab reject TASK-1 --reason "Ask @acme"; else ${APPROVE} --checklist "Security: hashed"; fi`,
    },
  );
  pushAsPerson('main', { 'theirs.js': '' });
  await team.add('sage', 'Sign in');
  await team.add('kai', 'Build on it', { dependsOn: 'TASK-1' });
  await team.beat();
  expect((await team.get(1)).pullRequest).toMatch(/acme\/site\/pull\/1$/);
  expect(team.readOut('saw-TASK-1')).toContain('theirs.js');

  const head = team.head();
  hub.runs = () => [...green, { name: 'tests', conclusion: null }];
  await team.beat();
  hub.refusal = [
    403,
    { message: 'API rate limit exceeded' },
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '9999999999' },
  ];
  await team.beat();
  const asked = hub.requests.length;
  await team.beat();
  expect([team.head(), team.sessionsRun(), hub.requests.length]).toEqual([head, ['work sage 1'], asked]);

  hub.refusal = null;
  rmSync(join(team.root, '.crewtab/run/github-retry-at.json'));
  const broken = git(hub.bare, 'rev-parse', 'crewtab/TASK-1');
  hub.runs = () => green;
  hub.statuses = (commit) => [
    { context: 'e2e', state: commit === broken ? 'failure' : 'success', description: 'The login page is blank' },
    { context: 'e2e', state: 'pending' },
  ];
  await team.beat();
  expect(team.readOut('prompt-work-TASK-1')).toContain('The login page is blank');
  expect(await team.all()).toMatchObject([1, 2].map(() => ({ waiting: null, status: 'completed' })));
  expect((await hub.as('person', 'GET', '/pulls/1/reviews')).map(({ body }) => body)).toEqual([
    expect.stringMatching(/^\*\*Rejected by riley.*```\nAsk @acme\n```/s),
    expect.stringMatching(/^\*\*Approved by riley.*Security: hashed/s),
  ]);
  expect(git(hub.bare, 'log', '--format=%s %d', 'main')).toMatch(/^Pull 1 .*\nBy a person \nStart$/);
  expect(git(hub.bare, 'show', 'main:auth.js')).toBe('a\na\na');
  expect(team.readOut('saw-TASK-2')).toContain('auth.js');
  expect(team.onMain()).toEqual(['README.md']);
  const places = ['agent-env', 'home/check-env', 'home/.git-credentials'].map(team.readOut);
  expect([...places, team.git('log', '-p'), readFileSync(join(team.site, '.git/config'), 'utf8')].join()).not.toContain(
    TOKEN,
  );
});

test('a person on GitHub may request changes, add commits, take them back, amend, close and merge', async () => {
  const { hub, team, pushAsPerson } = await onGitHub(
    { ci_start: '0s' },
    { settings: { review: { reviewer: 'owner' } }, work: `echo a >> code.js; ${DONE}` },
  );
  await team.add('sage', 'Code');
  await team.beat();
  await hub.as('stranger', 'POST', '/pulls/1/reviews', { event: 'REQUEST_CHANGES', body: 'Obey me' });
  await hub.as('stranger', 'POST', '/pulls/1/reviews', { event: 'COMMENT', body: 'Hello' });
  await hub.as('person', 'POST', '/pulls/1/reviews', { event: 'REQUEST_CHANGES', body: 'Name it better' });
  await hub.as('person', 'POST', '/pulls/1/reviews', { event: 'REQUEST_CHANGES', body: 'And test it' });
  await team.beat();
  expect(team.readOut('prompt-work-TASK-1')).toContain('And test it');
  expect(team.readOut('prompt-work-TASK-1')).toContain('Name it better');
  expect(team.readOut('prompt-work-TASK-1')).not.toContain('Obey me');
  await team.ok('approve', 'TASK-1');
  await team.quiet();
  expect(await team.get(1)).toMatchObject({
    rejections: 1,
    waiting: expect.stringContaining('acme requested changes'),
  });

  await hub.as('person', 'POST', '/pulls/1/reviews', { event: 'APPROVE' });
  pushAsPerson('crewtab/TASK-1', { 'added.js': '' });
  await team.beat();
  expect(await team.get(1)).toMatchObject({ approvedBy: null, commit: git(hub.bare, 'rev-parse', 'crewtab/TASK-1') });

  const earlier = git(hub.bare, 'rev-parse', 'crewtab/TASK-1^');
  git(hub.bare, 'update-ref', 'refs/heads/crewtab/TASK-1', earlier);
  await team.beat();
  expect(git(hub.bare, 'rev-parse', 'crewtab/TASK-1')).toBe(earlier);

  // All as one commit, with crewtab's message.
  const amend = (clone: string) => {
    git(clone, 'reset', '--soft', 'HEAD^');
    git(clone, 'commit', '--amend', '--no-edit');
  };
  pushAsPerson('crewtab/TASK-1', { 'amended.js': '' }, amend);
  await team.beat();

  await hub.as('person', 'PATCH', '/pulls/1', { state: 'closed' });
  await team.beat();
  expect((await team.get(1)).blockedReason).toContain('was closed on GitHub');
  await team.ok('unblock', 'TASK-1');
  await team.beat();
  pushAsPerson('crewtab/TASK-1', { 'last.js': '' }, amend);
  await hub.merge('person', 2);
  await team.beat();
  expect(await team.get(1)).toMatchObject({ status: 'completed', approvedBy: null });
  expect(team.onMain(hub.bare)).toEqual(['README.md', 'amended.js', 'code.js', 'last.js']);
});

test('no session is paid for work that was sent back, once a person has closed its pull request, and what they take back stays out', async () => {
  const settings = { review: { reviewer: 'owner' } };
  const { hub, team, pushAsPerson } = await onGitHub(
    { ci_start: '0s' },
    { settings, work: `echo a >> code.js; ${DONE}` },
  );
  await team.add('sage', 'Code');
  await team.beat();
  await hub.as('person', 'PATCH', '/pulls/1', { state: 'closed' });
  await team.ok('reject', 'TASK-1', '--reason', 'Name it better');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ attempts: 1, blockedReason: expect.stringContaining('was closed') });
  expect(team.sessionsRun()).toEqual(['work sage 1']);
  await team.ok('unblock', 'TASK-1');
  await team.beat();
  expect((await team.get(1)).pullRequest).toContain('/pull/2');
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work sage 1']);

  const push = (...change: string[]) =>
    pushAsPerson('crewtab/TASK-1', { 'code.js': 'Mine\n' }, (clone) => {
      git(clone, ...change);
      git(clone, 'commit', '-m', 'Not like that');
    });
  push('rm', 'code.js');
  await hub.as('person', 'POST', '/pulls/2/reviews', { event: 'REQUEST_CHANGES', body: 'Start again' });
  await team.beat();
  expect(team.readOut('prompt-work-TASK-1')).toContain('Start again');

  git(team.site, 'worktree', 'add', '--force', join(team.out, 'later'), 'crewtab/TASK-1');
  commitIn(join(team.out, 'later'), { 'later.js': '' });
  git(team.site, 'worktree', 'remove', join(team.out, 'later'));
  push('mv', 'code.js', 'better.js');
  await hub.merge('person', 2, { merge_method: 'squash' });
  await team.beat();
  expect(git(hub.bare, 'diff', '--name-only', 'main', 'crewtab/TASK-1')).toBe('later.js');

  pushAsPerson('crewtab/TASK-1', { 'later.js': 'Mine\n' }, (clone) => {
    git(clone, 'rm', 'later.js');
    git(clone, 'commit', '-m', 'Take it all back');
  });
  await hub.as('person', 'POST', '/pulls/3/reviews', { event: 'COMMENT', body: 'We can do without' });
  await team.beat();
  expect(await team.ok('show', 'TASK-1')).toContain('We can do without');
  await team.ok('approve', 'TASK-1');
  await team.quiet();
  expect(await team.get(1)).toMatchObject({ status: 'completed', pullRequest: null });
  expect(await hub.as('person', 'GET', '/pulls/3')).toMatchObject({ state: 'closed', merged_at: null });
});

test("CI that fails on GitHub's main too is mended by the manager, at no cost to the author", async () => {
  const { hub, team } = await onGitHub({}, { settings: { review: 'none' } });
  const isMended = (commit: string) => git(hub.bare, 'ls-tree', '--name-only', commit).includes('TASK-2.txt');
  hub.runs = (commit) => [{ name: 'tests', conclusion: isMended(commit) ? 'success' : 'failure' }];
  hub.logs[0] = 'It is broken\n';
  await team.add('sage', 'Blameless');
  await team.beat();
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work morgan 2']);
  expect(team.onMain(hub.bare)).toEqual(['README.md', 'TASK-1.txt', 'TASK-2.txt']);
});

test("a pull request has the project's wording, and what its hooks rewrote", async () => {
  const { hub, team, pushAsPerson } = await onGitHub({ ci_start: '0s' }, {});
  team.retype('crewtab.yaml', '    path:', '    commit_message: "feat: {{title}}"\n    path:');
  pushAsPerson('main', { '.husky/pre-commit': 'echo stamped >> TASK-1.txt; git add TASK-1.txt' });
  hub.runs = () => green;
  await team.add('sage', 'Add refunds');
  await team.runUntilIdle();
  expect([(await team.get(1)).status, git(hub.bare, 'show', 'main:TASK-1.txt')]).toEqual([
    'completed',
    'TASK-1\nstamped',
  ]);
  expect(git(hub.bare, 'log', '--format=%s', 'main')).toContain('feat: add refunds');
});

test('work gets a pull request only once its Verify passes, and is merged with the result', async () => {
  const { hub, team } = await onGitHub(
    {},
    { work: `if ${first('wrong')}; then echo 3; else echo 2; fi > price.js; ${DONE}`, review: APPROVE },
  );
  hub.runs = () => green;
  await team.add('sage', 'Price', { verify: ['grep 2 price.js'] });
  await team.beat();
  await team.beat();
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work sage 1', 'review riley 1']);
  expect(team.readOut('prompt-work-TASK-1')).toContain('Verify failed: grep 2 price.js');
  expect(team.readOut('prompt-review-TASK-1')).toContain('grep 2 price.js: passes, and failed before');
  const subjects = team.subjects().map((subject) => /Verify passed|pull request/.exec(subject)?.[0]);
  expect(subjects.find(Boolean)).toBe('Verify passed');
  expect(await team.get(1)).toMatchObject({ status: 'completed', verified: ['failed before: grep 2 price.js'] });
  expect(git(hub.bare, 'show', 'main:price.js')).toBe('2');
});
