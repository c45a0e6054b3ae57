import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readHolds } from '../../../src/rules/holds/holds.ts';
import { git } from '../../support/scratch.ts';
import { commitIn, DONE, gateTeam } from './scenes.ts';

/** A project whose main follows a remote on disk, which a colleague has cloned. */
function withColleague(options) {
  const team = gateTeam(options);
  const [origin, theirs] = ['origin.git', 'theirs'].map((name) => join(team.out, name));
  git(team.out, 'clone', '--bare', team.site, origin);
  git(team.site, 'remote', 'add', 'origin', origin);
  git(team.site, 'push', '-u', 'origin', 'main');
  git(team.out, 'clone', '-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.com', origin, theirs);
  const colleaguePushes = (files) => {
    commitIn(theirs, files);
    git(theirs, 'push');
  };
  return { ...team, origin, colleaguePushes };
}

test("work starts from a colleague's push, is merged onto a later one, and is pushed only if push is set", async () => {
  const team = withColleague({
    project: { checks: ['test -e late.txt'] },
    work: `cp early.txt saw.txt; (cd "$OUT/theirs"; touch late.txt; git add .; git commit -m Late; git push); ${DONE}`,
  });
  team.colleaguePushes({ 'early.txt': 'x' });
  await team.add('sage', 'Work');
  await team.beat();
  expect(team.onMain()).toEqual(['README.md', 'early.txt', 'late.txt', 'saw.txt']);
  expect(git(team.site, 'rev-parse', 'main~')).toBe(git(team.origin, 'rev-parse', 'main'));
  expect(git(team.site, 'status', '--short')).toBe('');
});

test('a merge is pushed, and one that could not be goes out at a later heartbeat', async () => {
  const team = withColleague({ project: { push: true } });
  await team.add('sage', 'First');
  await team.beat();
  expect(team.onMain(team.origin)).toContain('TASK-1.txt');
  renameSync(team.origin, `${team.origin}.away`);
  await team.add('sage', 'Second');
  await team.beat();
  expect([(await team.get(2)).status, await team.needs()]).toEqual(['completed', ['alert']]);
  renameSync(`${team.origin}.away`, team.origin);
  await team.beat();
  expect([team.onMain(team.origin).includes('TASK-2.txt'), await team.needs()]).toEqual([true, []]);
});

test('branches that have diverged are one alert, and neither is overwritten', async () => {
  const team = withColleague({ project: { push: true } });
  team.colleaguePushes({ 'theirs.txt': 'x' });
  commitIn(team.site, { 'mine.txt': 'x' });
  await team.add('sage', 'Work');
  const holds = async () => {
    await team.beat();
    return (await readHolds(team.root, Date.now())).holds;
  };
  const told = await holds();
  expect(told).toMatchObject([{ text: expect.stringContaining('main of site and origin/main have diverged') }]);
  expect(await holds()).toEqual(told);
  expect([team.onMain(), team.onMain(team.origin)]).toEqual([
    ['README.md', 'TASK-1.txt', 'mine.txt'],
    ['README.md', 'theirs.txt'],
  ]);
  git(team.site, 'pull', '--rebase');
  await team.beat();
  expect([team.onMain(team.origin).length, await team.needs()]).toEqual([4, []]);
});
