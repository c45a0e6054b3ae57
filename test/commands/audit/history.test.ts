import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { makeTeam } from '../../support/team.ts';

const QUEUE = 'queues/sage/TASK_QUEUE.md';

function commit(team, message: string, date?: string) {
  team.git('add', '-A');
  const dates = date ? { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } : {};
  execFileSync('git', ['commit', '--allow-empty', '-qm', message], { cwd: team.root, env: { ...team.env, ...dates } });
}

it("tells a task's story across hand edits, reassignment, a session and the archive", async () => {
  const team = makeTeam({
    files: { [QUEUE]: '## TASK-3: Paint\n\nPriority: 2\n\n## TASK-35: Sand\n\nStatus: done\n' },
  });
  const retype = (from: string, to: string) => team.write({ [QUEUE]: team.read(QUEUE).replace(from, to) });
  retype('Priority: 2', 'Priority: soonish');
  commit(team, 'A slip');
  retype('Priority: soonish', 'Priority: 1');
  commit(team, 'Hurry up\n\nReason: the launch moved');
  retype('Sand', 'Sand it well');
  commit(team, 'Another task');
  retype('Paint', 'Paint it blue');
  await team.ok('comment', 'TASK-35', 'Not about it\n\nTask: TASK-3');
  await team.ok('assign', 'TASK-3', 'kai');
  await team.runUntilIdle();
  await team.ok('archive');

  const { title, events, cost } = await team.json('history', 'task-3');
  expect(title).toBe('Paint it blue');
  expect(events.slice(0, 5)).toMatchObject([
    { effect: 'created', byHand: true },
    { what: 'A slip', effect: 'made unreadable' },
    { why: 'Reason: the launch moved', effect: 'mended', changes: [{ field: 'priority', from: 2, to: 1 }] },
    { byHand: true, changes: [{ field: 'title', from: 'Paint', to: 'Paint it blue' }] },
    { byHand: false, changes: expect.arrayContaining([{ field: 'agent', from: 'sage', to: 'kai' }]) },
  ]);
  expect(events.at(-1).changes).toEqual([
    { field: 'path', from: 'queues/kai/TASK_QUEUE.md', to: expect.stringContaining('queues/kai/archive/') },
  ]);
  expect(cost).toEqual({ usd: null, sessions: 1, unknown: 1 });

  const paid = (session: string, amount: string) =>
    commit(team, `Closed\n\nTask: TASK-3\nTask: TASK-35\nSession: ${session}\nCost: ${amount}\nActor: crewtab`);
  paid('1-TASK-3-review-a', '$1.2500');
  paid('2-TASK-35-work-b', '$9.0000');
  const page = await team.ok('history', '3');
  expect(page).toContain('priority: 2 → 1');
  expect(page).toContain('Cost: at least $1.25 for 2 sessions (1 unknown)');
  expect((await team.run('history', 'TASK-5')).code).toBe(1);
});

it('shows the board as it was', async () => {
  const team = makeTeam();
  team.write({ [QUEUE]: '## TASK-1: Paint\n' });
  commit(team, 'Add', '2020-04-10T10:00:00Z');
  team.write({ [QUEUE]: '## TASK-2: Sand\n', 'queues/sage/archive/2020-04.md': '## TASK-1: Paint\nStatus: done\n' });
  commit(team, 'Finish', '2020-04-12T10:00:00Z');
  team.write({ [QUEUE]: '## TASK-2: Sand\nStatus: blocked\n' });
  const at = async (...args: string[]) =>
    (await team.json('list', '--at', ...args)).map(({ id, status }) => `${id} ${status}`);
  expect(await at('2020-04-09')).toEqual([]);
  expect(await at('April 12, 2020 11:59 +02:00')).toEqual(['TASK-1 queued']);
  expect(await at('2020-04-12T10:00:00Z', '--all')).toEqual(['TASK-2 queued', 'TASK-1 completed']);
  expect(await at('2h ago')).toEqual(['TASK-2 queued']);
  expect(await team.run('list', '--at', '03/04/2020')).toMatchObject({ code: 2, stdout: '' });
});

it('searches literally, in any case, and stops at the limit', async () => {
  const team = makeTeam({
    files: {
      [QUEUE]: '## TASK-1: Other\n\nÉtéXa\n\n## TASK-2: Paint\n\nIn ÉTÉ.* only\n',
      'queues/sage/archive/2020-04.md': '## TASK-3: été.*\nStatus: done\n',
      'workspace/TASK-2-progress.md': 'été.*',
      'workspace/TASK-1-review.md': 'été.*',
      'logs/sage/2020-TASK-3-work-a.log': `${'x'.repeat(9000)} été.* ${'y '.repeat(9000)}\n`.repeat(100),
    },
  });
  const { matches, more } = await team.json('search', 'Été.*');
  expect(matches.slice(0, 5).map(({ kind, task, line }) => `${kind} ${task} ${line}`)).toEqual([
    'task TASK-2 7',
    'archive TASK-3 1',
    'checkpoint TASK-2 1',
    'review TASK-1 1',
    'log TASK-3 1',
  ]);
  expect([matches.length, more]).toEqual([50, true]);
  expect(matches[4].text).toMatch(/^…x{59} été\.\*( y){1,70}…$/);
});
