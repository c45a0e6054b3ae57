import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { cancel } from '../../../src/commands/tasks/cancel.ts';
import { marksOf, rememberOrder, rememberTriaged } from '../../../src/rules/state/triage-order.ts';
import { openView } from '../../../src/store/read/view.ts';
import { DAY } from '../../../src/task/time.ts';
import { until } from '../../support/scratch.ts';
import { DILIGENT, holdUntil } from '../../support/team.ts';
import { parked, scene } from './scene.ts';

const queue = (agent) => `queues/${agent}/TASK_QUEUE.md`;
const after = (id) => `- **Depends On**: TASK-${id}\n`;
const LOOP = {
  [queue('riley')]: parked(1, after(2)),
  [queue('sage')]: parked(2, after(3)),
  [queue('kai')]: parked(3, after(1)),
};

test('a directive becomes dependent tasks under the manager’s name, up to the cap', async () => {
  const team = scene({ limits: { tasks_per_heartbeat: 2 }, files: { [queue('sage')]: parked(1) } });
  await team.as('owner', tell, { agent: 'morgan', text: 'Launch the page' });
  await team.beat(
    'morgan',
    { type: 'add', agent: 'kai', title: 'Watch it', dependsOn: ['page'], priority: null },
    { type: 'add', agent: 'sage', title: 'Write it', criteria: ['Has prices'], key: 'page', dependsOn: ['TASK-1'] },
    { type: 'add', agent: 'sage', title: 'write it' },
    { type: 'add', agent: 'riley', title: 'One too many' },
    { type: 'prioritise', task: 'TASK-1', priority: 1 },
    { type: 'assign', task: 'TASK-1', agent: 'riley' },
  );
  expect(await team.task('TASK-1')).toMatchObject({ agent: 'riley', priority: 1 });
  expect(await team.task('TASK-2')).toMatchObject({ agent: 'sage', criteria: ['Has prices'] });
  expect(await team.task('TASK-3')).toMatchObject({ agent: 'kai', dependsOn: ['TASK-2'], status: 'blocked' });
  expect(await team.task('TASK-4')).toBeUndefined();
  expect(team.subjects()).toContain('TASK-3: added for kai (morgan)');
  expect(team.notices()).toEqual([expect.stringMatching(/One too many.*limits.tasks_per_heartbeat \(2\)/)]);
  const head = team.head();
  expect([await team.beat('morgan'), team.head()]).toEqual([false, head]);
});

test('a requested task starts at once, and the task that asked goes on after it', async () => {
  const ask = 'crewtab request kai "Make a database" --criterion "It answers" --for TASK-1';
  const team = scene({
    work: `if [ ! -f "$OUT/asked" ]; then touch "$OUT/asked"; ${ask}; else ${DILIGENT}; fi`,
    files: { [queue('sage')]: '## TASK-1: Write it\n' },
  });
  team.answer('morgan', { type: 'add', agent: 'kai', title: 'Make a database', for: 'TASK-1' });
  await team.beat('sage');
  await until(() => team.calls().length === 4);
  await team.quiet();
  expect(team.calls().map((call) => call.split(' ', 2).join(' '))).toEqual([
    'work sage',
    'triage morgan',
    'work kai',
    'work sage',
  ]);
  expect(team.prompt('morgan')).toMatch(/sage requests work from kai: Make a database\n> Criterion: It answers/);
  expect(team.notices()).toEqual(['UNBLOCK: sage TASK-1 — kai TASK-2 completed']);
});

test('what an agent blocks on starts before that agent exits, ahead of what triage chose', async () => {
  const team = scene({
    work: `if [ $CREWTAB_AGENT = sage ]; then crewtab block TASK-1 --on TASK-3; fi; ${holdUntil('never')}`,
    files: {
      [queue('sage')]: '## TASK-1: Urgent\n\n- **Priority**: 1\n',
      [queue('kai')]: '## TASK-2: Two\n\n## TASK-3: Three\n\n- **Priority**: 5\n',
    },
  });
  rememberTriaged(team.root, 'kai', [...marksOf('kai', (await openView(team.root)).board.tasks).values()]);
  rememberOrder(team.root, 'kai', ['TASK-2']);
  await team.ok('dispatch', 'sage');
  await until(() => team.calls().length === 2);
  expect(team.calls()[1]).toBe('work kai TASK-3 opus');
});

test('the manager breaks a loop at any link, on record, and the owner hears nothing', async () => {
  const team = scene({ files: LOOP });
  await team.beat('sage');
  expect(await team.mail('morgan')).toEqual([expect.stringContaining('TASK-1 → TASK-2 → TASK-3 → TASK-1')]);
  await team.beat('morgan', { type: 'unblock', task: 'TASK-3', without: ['TASK-1'], reason: 'Kai can use a stub' });
  expect(await team.task('TASK-3')).toMatchObject({ dependsOn: [], comments: [{ text: 'Kai can use a stub' }] });
  expect(await team.task('TASK-1')).toMatchObject({ status: 'blocked', blockedReason: null });
  expect([team.notices(), await team.beat('morgan')]).toEqual([[], false]);
});

test('a loop, a cancelled dependency and a long wait that the manager leaves each reach the owner once', async () => {
  const kai = parked(3, after(1)) + parked(4) + parked(5, after(4)) + parked(6) + parked(8);
  const claimed = '## TASK-7: Slow\n\n- **Status**: in-progress\n- **Claimed By**: owner\n';
  const team = scene({ files: { ...LOOP, [queue('kai')]: kai, [queue('morgan')]: claimed } });
  await team.as('owner', cancel, { id: 'TASK-4' });
  await team.as('kai', block, { id: 'TASK-6', on: 'TASK-7' });
  await team.as('owner', block, { id: 'TASK-8', on: 'TASK-7' });
  await team.beat('morgan', { type: 'escalate', task: 'TASK-5', reason: 'Is it still wanted?' });
  team.pass(DAY);
  expect(await team.beat('morgan')).toBe(true);
  expect(team.prompt('morgan')).toContain('on TASK-7 (morgan, in-progress)');
  expect(team.notices()).toHaveLength(3);
  for (let day = 0; day < 2; day++) {
    team.pass(DAY);
    rmSync(join(team.root, '.crewtab'), { recursive: true });
    expect(await team.beat('morgan')).toBe(false);
  }
  expect(team.notices()).toEqual([
    expect.stringMatching(/^ESCALATION: kai TASK-5.*cancelled.*Is it still wanted/),
    expect.stringMatching(/^ESCALATION: riley TASK-1.*loop/),
    expect.stringMatching(/^ESCALATION: kai TASK-8.*has waited/),
    expect.stringMatching(/^ESCALATION: kai TASK-6.*has waited/),
  ]);
});

test('the manager frees an agent’s block three times, and never the owner’s or a cap’s', async () => {
  const capped = parked(4, '- **Attempts**: 12\n');
  const team = scene({ files: { [queue('sage')]: parked(1) + parked(2) + parked(3) + capped } });
  await team.as('owner', block, { id: 'TASK-2', reason: 'Not yet' });
  await team.as('owner', block, { id: 'TASK-3', on: 'TASK-2' });
  await expect(team.as('sage', block, { id: 'TASK-2', reason: 'Mine now' })).rejects.toThrow('until the owner frees');
  const free = (task, without = []) => ({ type: 'unblock', task, without, reason: 'Try again' });
  for (let round = 0; round < 3; round++) {
    await team.as('sage', block, { id: 'TASK-1', reason: 'No key' });
    const more = round === 0 ? [free('TASK-2'), free('TASK-3', ['TASK-2']), free('TASK-4')] : [];
    await team.beat('morgan', free('TASK-1'), ...more);
    expect((await team.task('TASK-1')).status).toBe('queued');
  }
  await team.as('sage', block, { id: 'TASK-1', reason: 'No key' });
  expect(await team.beat('morgan')).toBe(false);
  for (const id of [1, 2, 3, 4]) expect((await team.task(`TASK-${id}`)).status).toBe('blocked');
  await team.ok('unblock', 'TASK-1');
});
