import { expect, test, vi } from 'vitest';
import { stats } from '../../../src/commands/board/stats.ts';
import { archive } from '../../../src/commands/files/archive.ts';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { done } from '../../../src/commands/tasks/done.ts';
import { reject } from '../../../src/commands/tasks/reject.ts';
import { unblock } from '../../../src/commands/tasks/unblock.ts';
import { calculateStats } from '../../../src/schedule/stats-figures.ts';
import { drive } from '../../support/in-process.ts';
import { makeTeam } from '../../support/team.ts';

const HOUR = 3600;
const task = (id, agent, fields) => ({
  id,
  agent,
  status: 'completed',
  startedAt: null,
  completedAt: null,
  blockedAt: null,
  ...fields,
});
const call = (ended, agent, model, usd) => ({ ended, agent, model, usd });
const step = (at, id, kind) => ({ at: Date.parse(at), task: id, kind });

// Berlin's clocks go forward on Sunday 29 March 2026, so that day has 23 hours.
const records = {
  agents: ['sage', 'kai'],
  tasks: [
    task('TASK-1', 'sage', { startedAt: '2026-03-28T20:00:00Z', completedAt: '2026-03-28T22:00:00Z' }),
    task('TASK-2', 'sage', { startedAt: '2026-03-28T19:30:00Z', completedAt: '2026-03-28T23:30:00Z' }),
    task('TASK-3', 'sage', {}),
    task('TASK-4', 'kai', { status: 'cancelled', completedAt: '2026-03-28T22:00:00Z' }),
    task('TASK-5', 'kai', { status: 'queued' }),
    task('TASK-6', 'kai', { status: 'blocked', blockedAt: '2026-03-30T09:00:00Z' }),
  ],
  steps: [
    step('2026-03-28T21:00:00Z', 'TASK-1', 'rejected'),
    step('2026-03-28T22:00:00Z', 'TASK-1', 'approved'),
    step('2026-03-28T22:00:00Z', 'TASK-5', 'blocked'),
    step('2026-03-29T23:00:00Z', 'TASK-5', 'queued'),
  ],
  spending: [
    call('2026-03-28T21:00:00Z', 'sage', 'opus', 0.1),
    call('2026-03-28T21:30:00Z', 'sage', 'opus', 0.2),
    call('2026-03-30T08:00:00Z', 'gone', 'local', null),
  ],
};
const question = { since: null, now: Date.parse('2026-03-30T10:00:00Z'), by: 'day', timezone: 'Europe/Berlin' };

test("figures fall into the days and weeks of the team's time zone", () => {
  const { total, agents, series } = calculateStats(records, question);
  expect(total).toMatchObject({
    completed: 3,
    cycleSeconds: { median: 3 * HOUR, p90: 4 * HOUR },
    rejectionRate: 0.5,
    cost: { usd: 0.3, calls: 3, unknownCalls: 1 },
    costByModel: [
      { model: 'local', usd: null },
      { model: 'opus', usd: 0.3 },
    ],
  });
  expect(agents.map(({ name, cost, rejectionRate }) => [name, cost.usd, rejectionRate])).toEqual([
    ['sage', 0.3, 0.5],
    ['kai', 0, null],
    ['gone', null, null],
  ]);
  const summary = (periods) => periods.map((it) => [it.period, it.completed, it.blockedSeconds / HOUR]);
  expect(summary(series)).toEqual([
    ['2026-03-28', 1, 1],
    ['2026-03-29', 1, 23],
    ['2026-03-30', 0, 2],
  ]);
  expect(summary(calculateStats(records, { ...question, by: 'week' }).series)).toEqual([
    ['2026-03-23', 2, 24],
    ['2026-03-30', 0, 2],
  ]);
});

test('the last 24 hours count only the part of a wait that lies within them', () => {
  const since = question.now - 24 * HOUR * 1000;
  const { total } = calculateStats(records, { ...question, since });
  expect(total).toMatchObject({ completed: 0, cycleSeconds: null, blockedSeconds: 14 * HOUR, cost: { usd: null } });
  expect(calculateStats(records, { ...question, since, agent: 'sage' }).total.blockedSeconds).toBe(0);
});

test("waits and verdicts are read from a real team's commits, after archiving and after a reset", async () => {
  const team = makeTeam({ settings: { review: { reviewer: 'owner' } } });
  const owner = drive(team);
  await owner.add('sage', 'Write it');
  vi.stubEnv('GIT_AUTHOR_DATE', '2026-01-05T10:00:00Z');
  await owner.run(block, { id: '1', reason: 'No key\n\nStep: TASK-1 rejected' });
  vi.stubEnv('GIT_AUTHOR_DATE', '2026-01-05T12:00:00Z');
  await owner.run(unblock, { id: '1' });
  vi.stubEnv('GIT_AUTHOR_DATE', undefined);
  const unblocked = team.git('rev-parse', 'HEAD');
  expect((await owner.run(stats)).total).toMatchObject({ blockedSeconds: 2 * HOUR, rejections: 0 });

  await owner.run(done, { id: '1' });
  await team.quiet();
  await owner.run(reject, { id: '1', reason: 'Too short' });
  await owner.run(done, { id: '1' });
  await team.quiet();
  await owner.run(approve, { id: '1' });
  await team.quiet();
  await owner.run(archive);
  expect(await owner.tasks()).toEqual([]);
  expect(await team.ok('stats', '--agent', 'sage')).toMatch(/sage +1 +\S+ +2h +50% +-/);
  expect((await team.run('stats', '--agent', 'saeg')).stderr).toContain('Did you mean sage?');
  expect((await team.run('stats', '--since', '7')).code).toBe(2);

  team.git('reset', '--hard', unblocked);
  expect((await owner.run(stats)).total).toMatchObject({ completed: 0, blockedSeconds: 2 * HOUR, rejectionRate: null });
});

test('a task counts with all that it cost, for its agent and for the model that it began on', () => {
  const at = '2026-03-28T22:00:00Z';
  const on = (id, mode, model, usd, agent = 'sage') => ({
    ...call('2026-03-27T20:00:00Z', agent, model, usd),
    task: id,
    mode,
  });
  const night = {
    agents: ['sage', 'kai'],
    tasks: [
      ...['TASK-1', 'TASK-2', 'TASK-3', 'TASK-7'].map((id) => task(id, 'sage', { completedAt: at })),
      task('TASK-4', 'kai', { status: 'cancelled', completedAt: at }),
      task('TASK-5', 'kai', { status: 'blocked', blockedAt: at, blockedReason: 'Three strikes' }),
      task('TASK-6', 'kai', { status: 'blocked', blockedAt: at, blockedReason: null }),
    ],
    steps: [step(at, 'TASK-1', 'in-review'), step(at, 'TASK-2', 'in-review'), step(at, 'TASK-2', 'queued')],
    spending: [
      ...[on('TASK-1', 'work', 'sonnet', 1), on('TASK-1', 'review', 'opus', 0.5, 'kai')],
      ...[on('TASK-2', 'work', 'sonnet', 1), on('TASK-2', 'work', 'opus', 3.5), on('TASK-3', 'work', 'local', null)],
      ...[on('TASK-4', 'work', 'sonnet', 2), on('TASK-5', 'work', 'sonnet', 4), on('TASK-6', 'work', 'sonnet', 8)],
    ],
  };
  const { total, agents, models } = calculateStats(night, { ...question, since: Date.parse('2026-03-28') });
  expect(total).toMatchObject({ merged: 3, usdPerMerged: 3, firstTimeRate: 2 / 3, unmergedCost: { usd: 6 } });
  expect(agents).toMatchObject([
    { merged: 3, unmergedCost: { calls: 0 } },
    { merged: 0, usdPerMerged: null, firstTimeRate: null, unmergedCost: { usd: 6 } },
  ]);
  expect(models).toMatchObject([
    { model: 'local', merged: 1, usdPerMerged: null },
    { model: 'sonnet', merged: 2, usdPerMerged: 3, firstTimeRate: 0.5, unmergedCost: { usd: 6 } },
  ]);
});
