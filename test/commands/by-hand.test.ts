import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../dashboard/serve.ts';
import { commitIn, DONE, first, gateTeam } from '../engine/gate/scenes.ts';
import { git, until, writeFiles } from '../support/scratch.ts';
import { holdUntil } from '../support/team.ts';

const UNREVIEWED = { review: 'none' };

test('revert undoes a merge through the checks, keeps later work, and gives the author its own back', async () => {
  const team = gateTeam({
    project: { checks: ['test ! -e needs-feed || test -e feed.txt'] },
    work: `echo line >> feed.txt; ${DONE}`,
  });
  await team.add('sage', 'Add a feed');
  expect((await team.run('revert', '1', '--reason', 'Early')).stderr).toContain('it is queued');
  await team.runUntilIdle();
  await team.ok('reopen', '1', '--reason', 'One more line');
  await team.runUntilIdle();
  await team.ok('archive');
  commitIn(team.site, { 'needs-feed': '', 'later.txt': '' });

  const refused = await team.run('revert', '1', '--reason', 'It is wrong');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('TASK-1 is not reverted. The check') });
  expect(team.onMain()).toContain('feed.txt');
  expect((await team.task('1')).status).toBe('completed');
  await team.ok('cancel', '2');
  git(team.site, 'rm', 'needs-feed');
  git(team.site, 'commit', '-m', 'Do without');

  expect(await team.json('revert', '1', '--reason', 'It is wrong')).toMatchObject({
    status: 'blocked',
    blockedReason: 'Reverted in TASK-3: It is wrong',
    revert: { status: 'completed' },
  });
  await team.quiet();
  expect(team.onMain()).toEqual(['README.md', 'later.txt']);
  expect(team.sessionsRun()).toHaveLength(4);
  expect(await team.ok('report')).toMatch(/TASK-1 Add a feed .*REVERTED/);
  await team.ok('unblock', '1');
  await team.runUntilIdle();
  expect(team.readOut('prompt-work-TASK-1')).toContain('It is wrong');
  expect(git(team.site, 'show', 'main:feed.txt').trim()).toBe('line\nline\nline');
});

test("take gives the agent's work without its git, and release loses nothing of the owner's", async () => {
  const team = gateTeam({
    settings: UNREVIEWED,
    project: { files: { 'README.md': 'A site\n', '.gitignore': '*.local\n' } },
    work: `if ${first('once')}; then
        git config core.pager planted; echo 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        echo half > agent.txt; touch "$OUT/begun"; ${holdUntil('never')}
      else ${DONE}; fi`,
  });
  await team.add('sage', 'Build it');
  await team.ok('dispatch', 'sage');
  await until(() => existsSync(join(team.out, 'begun')), 'the agent has begun');
  const { dir, status } = await team.json('take', '1');
  expect([status, team.sessions()]).toEqual(['in-progress', []]);
  expect(readFileSync(join(dir, 'agent.txt'), 'utf8')).toBe('half\n');
  expect(readFileSync(join(dir, '.git/config'), 'utf8')).not.toContain('planted');
  expect(readdirSync(join(dir, '.git/hooks'))).toEqual([]);
  expect(await team.ok('show', '1')).toMatch(/Branch +crewtab\/TASK-1.*Files\n +agent.txt/s);
  expect(await team.ok('diff', '1')).toContain('+half');

  git(dir, 'config', 'user.name', 'Owner');
  git(dir, 'config', 'user.email', 'owner@example.com');
  commitIn(dir, { 'committed.txt': 'c\n' });
  git(dir, 'switch', 'main');
  expect((await team.run('release', '1')).stderr).toContain('is not on crewtab/TASK-1');
  git(dir, 'switch', 'crewtab/TASK-1');
  writeFiles(dir, { 'README.md': 'Stashed\n' });
  git(dir, 'stash');
  writeFiles(dir, { 'agent.txt': 'whole\n', 'new.txt': 'n\n', 'key.local': 'k\n' });
  expect((await team.ok('take', '1')).trim()).toBe(dir);
  await team.ok('block', '1', '--reason', 'Lunch');

  const { code, stderr } = await team.run('release', '1', '--note', 'Now test it');
  expect([code, (await team.get(1)).status]).toEqual([0, 'queued']);
  expect(stderr).toContain('key.local, a stash');
  const aside = join(
    dirname(dir),
    readdirSync(dirname(dir)).find((name) => name.includes('.aside-')),
  );
  expect(git(aside, 'show', 'stash:README.md')).toContain('Stashed');
  await team.runUntilIdle();
  expect(team.readOut('prompt-work-TASK-1')).toMatch(/Now test it.*agent.txt, committed.txt, new.txt/s);
  expect(team.onMain()).toEqual(['.gitignore', 'README.md', 'agent.txt', 'committed.txt', 'new.txt']);
  expect(git(team.site, 'show', 'main:agent.txt')).toContain('whole');
});

test('done submits what the owner made in a taken folder, and a task with no project is taken in its own', async () => {
  const team = gateTeam({ settings: UNREVIEWED, project: {} });
  await team.add('sage', 'Build it');
  writeFiles((await team.json('take', '1')).dir, { 'mine.txt': 'm\n' });
  await team.ok('done', '1');
  await team.runUntilIdle();
  expect([team.onMain(), team.sessionsRun()]).toEqual([['README.md', 'mine.txt'], []]);

  await team.add('kai', 'Research', { project: 'none' });
  expect((await team.run('release', '2')).stderr).toContain('is not taken');
  await team.ok('block', '2', '--reason', 'Too hard');
  team.write({ 'workspace/TASK-2/.git/config': 'planted' });
  const { dir } = await team.json('take', '2');
  expect(readdirSync(dir)).toEqual([]);
  writeFiles(dir, { 'notes.md': 'Mine\n' });
  expect(await team.json('release', '2')).toMatchObject({ status: 'queued', claimedBy: null });
  expect(team.git('show', 'HEAD:workspace/TASK-2/notes.md')).toContain('Mine');
});

test('a task that is stopped during its checks goes back to them, and not to its author', async () => {
  const team = gateTeam({ settings: UNREVIEWED, project: { checks: ['test -e go || { echo checking; sleep 60; }'] } });
  await team.add('sage', 'Build it');
  await team.ok('dispatch', 'sage');
  await until(() => team.subjects().some((subject) => subject.includes('session ended')), 'the checks begin');
  expect((await team.json('stop', '1')).status).toBe('blocked');
  commitIn(team.site, { go: '' });
  expect((await team.json('unblock', '1')).status).toBe('in-review');
  await team.runUntilIdle();
  expect([(await team.get(1)).status, team.sessionsRun()]).toEqual(['completed', ['work sage 1']]);
});

test('the REST API takes, releases, reports and reverts, the last for the owner alone', async () => {
  const team = gateTeam({ settings: UNREVIEWED, project: {} });
  await team.add('sage', 'Build it');
  const { owner, as } = await serve(team);
  writeFiles((await owner('POST /tasks/1/take')).body.dir, { 'mine.txt': 'm\n' });
  expect((await owner('POST /tasks/1/release')).body.status).toBe('queued');
  await team.runUntilIdle();
  expect((await owner('GET /report?since=1h')).body.shipped).toMatchObject([
    { task: 'TASK-1', diffstat: { files: 2 } },
  ]);
  const sage = as((await team.json('token', 'sage')).token);
  expect((await sage('POST /tasks/1/revert', { reason: 'No' })).status).toBe(403);
  expect((await owner('POST /tasks/1/revert', { reason: 'No' })).body.status).toBe('blocked');
  expect(team.onMain()).toEqual(['README.md']);
  expect((await owner('GET /stats')).body.total.completed).toBe(0);
});

test('a revert that conflicts undoes nothing until the owner has taken it and decided', async () => {
  const team = gateTeam({ settings: UNREVIEWED, project: {}, work: `echo Theirs > README.md; ${DONE}` });
  await team.add('sage', 'Reword it');
  await team.runUntilIdle();
  commitIn(team.site, { 'README.md': 'Later\n' });
  expect((await team.run('revert', '1', '--reason', 'Wrong')).stderr).toContain('conflicts with main in README.md');
  expect((await team.run('reopen', '1', '--reason', 'Mend it')).stderr).toContain('is reverting it');
  const { stdout, stderr } = await team.run('take', '2');
  expect(stderr).toContain('conflicts with main in README.md');
  writeFiles(stdout.trim(), { 'README.md': 'Decided\n' });
  await team.ok('done', '2');
  await team.runUntilIdle();
  expect([git(team.site, 'show', 'main:README.md'), (await team.get(1)).status]).toEqual(['Decided', 'blocked']);
  expect(team.sessionsRun()).toEqual(['work sage 1']);
});

test.each([
  [['assign', '1', 'kai']],
  [['cancel', '1']],
  [['edit', '1', '--clear', 'claim']],
  [
    ['block', '1', '--reason', 'Lunch'],
    ['unblock', '1'],
  ],
])("the owner's files are saved when the claim ends by %j", async (...commands) => {
  const team = gateTeam({ settings: UNREVIEWED, project: {} });
  await team.add('sage', 'Build it');
  const { dir } = await team.json('take', '1');
  writeFiles(dir, { 'mine.txt': 'm\n' });
  let said = '';
  for (const command of commands) said += (await team.run(...command)).stderr;
  expect(said).toContain('Your changes are saved');
  expect([git(team.site, 'show', 'crewtab/TASK-1:mine.txt').trim(), existsSync(dir)]).toEqual(['m', false]);
});

test('status shows a task that is taken, and its folder if the claim is ended in the file', async () => {
  const team = gateTeam({ settings: UNREVIEWED, project: {} });
  await team.add('sage', 'Build it');
  await team.ok('take', '1');
  expect(await team.ok('status')).toMatch(/You have taken TASK-1.*crewtab release TASK-1/s);
  team.retype('queues/sage/TASK_QUEUE.md', /.*Claimed By.*\n/, '');
  expect(await team.ok('status')).toMatch(/TASK-1.taken is not on its branch/);
  team.retype('queues/sage/TASK_QUEUE.md', 'in-progress', 'cancelled');
  expect(await team.ok('status')).toMatch(/TASK-1.taken was not saved/);
});
