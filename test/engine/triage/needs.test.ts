import { expect, test } from 'vitest';
import { status } from '../../../src/commands/board/status.ts';
import { request } from '../../../src/commands/inbox/request.ts';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { rule } from '../../../src/commands/memory/rule.ts';
import { parked, scene } from './scene.ts';

test("questions and proposed rules need the owner until they are settled, and the manager's blocks do not", async () => {
  const team = scene({ files: { 'queues/sage/TASK_QUEUE.md': parked(1), 'queues/kai/TASK_QUEUE.md': parked(2) } });
  const needs = async () => (await team.as('owner', status, {})).needsYou.map(({ text }) => text);
  await team.as('sage', rule, { action: 'add', text: 'Stir first', incident: 'Lumps' });
  await team.as('owner', tell, { agent: 'morgan', text: 'Paint it' });
  await team.beat('morgan', { type: 'escalate', reason: 'Which colour' }, { type: 'reply', to: 'owner', text: 'Soon' });
  await team.as('sage', request, { agent: 'kai', title: 'Find a brush', for: 'TASK-1' });
  expect(await needs()).toEqual(['morgan asks: Which colour', 'sage proposes a rule: Stir first']);
  expect(team.read('STATUS.md')).toMatch(/Which colour.*crewtab answer Q-1.*\n.*Stir first.*rule adopt 1.*\n\n/);
  expect(await team.ok('status')).toMatch(/kai +TASK-2 waits until (Jan 1 2999|Dec 31 2998) \d\d:\d\d/);

  await team.ok('answer', 'Q-1', 'Blue');
  await team.as('owner', rule, { action: 'adopt', text: '1' });
  expect(await needs()).toEqual([]);
  expect(await team.mail('morgan')).toContain('owner: Blue\n\nYou had asked: Which colour');
  expect(await team.mail('owner')).toContain('morgan (answered): Which colour');

  await team.beat('morgan', { type: 'escalate', task: 'TASK-1', reason: 'Buy one' });
  expect(await needs()).toEqual(['TASK-1 (sage) is blocked: sage requests work from kai: Find a brush']);
  expect(team.read('STATUS.md')).not.toMatch(/Which colour|Stir first/);
});

test('what the owner is told to type for a loop breaks it', async () => {
  const waits = (id, on) => parked(id, `- **Depends On**: TASK-${on}\n`);
  const team = scene({ files: { 'queues/sage/TASK_QUEUE.md': waits(1, 2) + waits(2, 1) } });
  await team.beat('morgan');
  const [{ task, action }] = (await team.as('owner', status, {})).needsYou;
  expect(await team.run('unblock', task)).toMatchObject({ code: 1, stderr: expect.stringContaining(action) });
  expect(await team.json(...action.split(' ').slice(1))).toMatchObject({ id: task, status: 'queued' });
});

test('a goal that was typed as in review is not offered for approval', async () => {
  const goal = '## TASK-1: Refunds\n\n- **Kind**: goal\n- **Status**: in-review\n';
  const team = scene({ files: { 'queues/morgan/TASK_QUEUE.md': goal } });
  const { action } = (await team.as('owner', status, {})).needsYou.at(-1);
  expect(await team.json(...action.split(' ').slice(1))).toMatchObject({ status: 'queued' });
});

test('mail that is stuck comes with the command that deals with it', async () => {
  const team = scene({ files: { 'queues/sage/INBOX.md': 'a'.repeat(17_000) } });
  expect((await team.as('owner', status, {})).needsYou).toMatchObject([{ action: 'crewtab inbox sage' }]);
});
