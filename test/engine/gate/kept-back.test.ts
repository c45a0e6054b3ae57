import { expect, test } from 'vitest';
import { git } from '../../support/scratch.ts';
import { DONE, first, gateTeam } from './scenes.ts';

test("work with one of the team's secrets goes back, and the secret reaches no commit of main", async () => {
  const [hosts, teams, known] = ['host-4f9a1c77e2', 'team-81bd03aa5c', 'sample-key-123'];
  const team = gateTeam({
    project: { files: { 'sample.env': known } },
    env: { DEPLOY_TOKEN: hosts },
    work: `if ${first('leak')}; then echo ${hosts} > a.txt; echo ${teams} > b.txt; else rm a.txt b.txt; fi
      echo "${known} ghp_${'a1'.repeat(18)} swordfish" > fixture.txt; ${DONE}`,
  });
  team.write({ '.env': `API_KEY=${teams}\nTEST_KEY=${known}\nDB_PASSWORD=swordfish\n` });
  await team.add('sage', 'Leak');
  await team.beat();
  expect(team.read('workspace/TASK-1-review.md')).toContain('It puts a secret into: a.txt, b.txt\n');
  expect(team.read('workspace/TASK-1-review.md')).toContain('It is the value of DEPLOY_TOKEN and of API_KEY.');
  expect([(await team.get(1)).status, team.onMain()]).toEqual(['completed', ['fixture.txt', 'sample.env']]);
  expect(git(team.site, 'log', '-p', 'main')).not.toMatch(new RegExp(`${hosts}|${teams}`));
});

test('work that keeps coming back for the same objection is blocked after its strikes, however much it changes', async () => {
  const team = gateTeam({
    project: {},
    limits: { attempts: 2 },
    work: `printf '<<<<<<< ours\\n=======\\n>>>>>>> theirs\\n' >> a.js; ${DONE}`,
  });
  await team.add('sage', 'Work');
  await team.runUntilIdle();
  expect(team.sessionsRun()).toHaveLength(3);
  expect((await team.get(1)).blockedReason).toBe(
    '2 sessions in a row made no progress (limits.attempts). Last: It leaves conflict markers in: a.js',
  );
});

test('a typed "completed" does not release dependants while the work waits in review', async () => {
  const team = gateTeam({ project: {} });
  await team.add('sage', 'Work', { reviewer: 'owner' });
  await team.add('kai', 'After it', { dependsOn: ['TASK-1'] });
  await team.beat();
  team.retype('queues/sage/TASK_QUEUE.md', 'in-review', 'completed');
  await team.beat();
  expect([(await team.get(1)).status, team.sessionsRun()]).toEqual(['in-review', ['work sage 1']]);
  expect(team.notices().at(-1)).toMatch('its work is not merged');
  expect(team.subjects()).toContain('TASK-1: kept in review (crewtab)');
  await team.ok('approve', 'TASK-1');
  await team.beat();
  expect(team.onMain()).toContain('TASK-1.txt');
});
