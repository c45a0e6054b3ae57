import { expect, test } from 'vitest';
import { byTask, DONE, gateTeam } from '../engine/gate/scenes.ts';
import { git } from '../support/scratch.ts';

const chain = { criterion: 'It has two lines', nextTask: 'kai: Test {{parent_title}}' };
const REOPEN = 'crewtab reopen TASK-1 --reason "It has one line"';

test("a follow-up sees its parent's criteria, reopens it, and goes on with the mended work", async () => {
  const tester = `if [ $(wc -l < code.js) = 2 ]; then echo ok > tested; ${DONE}; else ${REOPEN}; fi`;
  const work = byTask({ 1: `echo line >> code.js; ${DONE}`, 2: tester });
  const team = gateTeam({ project: {}, settings: { review: 'none' }, work });
  await team.add('sage', 'Write it', chain);
  await team.runUntilIdle();
  expect(team.sessionsRun()).toEqual(['work sage 1', 'work kai 2', 'work sage 1', 'work kai 2']);
  expect(team.readOut('prompt-work-TASK-2')).toMatch(/The task that it follows.*- It has two lines/s);
  expect(team.readOut('prompt-work-TASK-1')).toContain('Reopened by kai in TASK-2: It has one line');
  expect((await team.all()).map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(git(team.site, 'show', 'main:tested')).toBe('ok');

  await team.ok('archive');
  expect(await team.json('reopen', 'TASK-1', '--reason', 'Three')).toMatchObject({
    status: 'queued',
    completedAt: null,
  });
  expect(await team.run('lint')).toMatchObject({ code: 0 });
});

test('a follow-up reopens no other task, and not for ever', async () => {
  const work = byTask({ 1: DONE, 2: DONE, 3: `crewtab reopen TASK-2 --reason No 2> "$OUT/other"; ${REOPEN}` });
  const team = gateTeam({ settings: { review: { reviewer: 'riley', rounds: 2 } }, work });
  await team.add('sage', 'Write it', chain);
  await team.add('sage', 'Another');
  await team.runUntilIdle();
  expect(team.readOut('other')).toContain('TASK-3 does not follow TASK-2');
  expect(await team.get(1)).toMatchObject({ status: 'blocked', rejections: 2 });
  expect(team.notices()).toContainEqual(expect.stringMatching(/^ESCALATION: sage TASK-1.*It has one line/));
});
