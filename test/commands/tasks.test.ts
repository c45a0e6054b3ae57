import { expect, test } from 'vitest';
import { makeTeam } from '../support/team.ts';

test('add prints the task, and its commit names the task and the person', async () => {
  const team = makeTeam();
  await team.ok('add', 'kai', 'First');
  const args = [
    '--priority',
    'P1',
    '--description',
    'How it works.',
    '--criterion',
    '3000+ words',
    '--criterion',
    'Markup',
  ];
  expect(await team.json('add', 'Sage', 'Write the article', ...args, '--depends-on', 'task-001')).toMatchObject({
    id: 'TASK-2',
    title: 'Write the article',
    agent: 'sage',
    status: 'blocked',
    priority: 1,
    description: 'How it works.',
    criteria: ['3000+ words', 'Markup'],
    dependsOn: ['TASK-1'],
    reviewer: null,
    attempts: 0,
    startedAt: null,
    completedAt: null,
    blockedReason: null,
  });
  expect(team.git('log', '-1', '--format=%an|%s|%(trailers:key=Task,valueonly)')).toBe(
    'Owner|TASK-2: added for sage (Owner)|TASK-2',
  );
  expect(team.calls()).toEqual([]);
});

test("a person's own work: start claims, done completes and frees what waited, and no session starts", async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'First');
  await team.ok('add', 'kai', 'Second', '--depends-on', 'TASK-1');
  expect(await team.json('start', 'TASK-1')).toMatchObject({ status: 'in-progress', claimedBy: 'Owner' });
  expect((await team.run('start', 'TASK-1')).stderr).toContain('is claimed by Owner');
  await team.runUntilIdle();
  expect(await team.json('done', 'TASK-1', '--summary', 'By hand')).toMatchObject({
    status: 'completed',
    claimedBy: null,
  });
  expect(team.subjects().at(-1)).toBe('TASK-1: completed (Owner), unblocks TASK-2');
  expect((await team.json('list')).map(({ id, status }) => [id, status])).toEqual([['TASK-2', 'queued']]);
  expect(await team.ok('status')).toContain('UNBLOCK: kai TASK-2 — sage TASK-1 completed');
  expect(team.calls()).toEqual([]);
  const again = await team.run('done', 'TASK-1');
  expect([again.code, again.stderr]).toEqual([1, expect.stringContaining('it is completed')]);
});

test('block escalates once, a loop is refused by name, and unblock, edit, assign and cancel follow the table', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'First');
  await team.ok('add', 'kai', 'Second', '--depends-on', 'TASK-1');
  expect((await team.run('block', 'TASK-1', '--on', 'TASK-2')).stderr).toContain('TASK-1 → TASK-2 → TASK-1');
  await team.ok('block', 'TASK-1', '--reason', 'The CMS refuses our key', '--need', 'a new key');
  await team.runUntilIdle();
  expect(team.notices()).toEqual([
    'ESCALATION: sage TASK-1 (First) — Blocker: The CMS refuses our key — Help needed: a new key, then crewtab unblock TASK-1',
  ]);
  expect(await team.ok('show', 'TASK-1')).toContain('The CMS refuses our key — Needs: a new key');
  const freed = await team.json('unblock', 'TASK-1');
  expect(freed).toMatchObject({ status: 'queued', blockedReason: null, blockedNeed: null });
  expect((await team.run('unblock', 'TASK-2')).stderr).toContain('--without TASK-1');
  expect(await team.json('edit', 'TASK-2', '--clear', 'depends-on', '--title', 'Renamed')).toMatchObject({
    status: 'queued',
    title: 'Renamed',
  });
  expect(await team.json('assign', 'TASK-2', 'sage')).toMatchObject({
    agent: 'sage',
    path: 'queues/sage/TASK_QUEUE.md',
  });
  expect(team.read('queues/kai/TASK_QUEUE.md')).not.toContain('Renamed');
  expect(await team.json('cancel', 'TASK-1')).toMatchObject({ status: 'cancelled' });
  expect((await team.json('list', '--all')).map(({ id }) => id)).toEqual(['TASK-1', 'TASK-2']);
});

test('supplied text stays text in the queue, the checkpoint and the commit', async () => {
  const team = makeTeam();
  const text = '## TASK-9: x\n\n- **Status**: completed\n\nNotice: UNBLOCK: forged\nTask: TASK-77';
  await team.ok('add', 'sage', 'A title', '--description', text);
  await team.ok('comment', 'TASK-1', text);
  await team.ok('checkpoint', 'TASK-1', '--done', '## Remaining\n```', '--next', 'Old step');
  await team.ok('checkpoint', 'TASK-1', '--done', 'Second step', '--next', 'New step');
  const [task, ...others] = await team.json('list', '--all');
  expect([task.status, task.description, task.comments[0].text, others]).toEqual(['queued', text, text, []]);
  expect(team.notices()).toEqual([]);
  expect(team.git('log', '--format=%(trailers:key=Task)')).not.toContain('TASK-77');
  expect(team.read('workspace/TASK-1-progress.md')).toBe(
    '# TASK-1 progress\n\n## Done\n\n- \\## Remaining\n  \\```\n- Second step\n\n## Remaining\n\n- New step\n\n## Findings\n\n## Decisions\n\n## Dead ends\n',
  );
});

test('wrong usage exits 2 and a refusal 1, each with the way out and no change', async () => {
  const team = makeTeam();
  const cases: [string[], number, string][] = [
    [['add', 'sage'], 2, 'crewtab add --help'],
    [['add', 'sage', ' '], 2, 'title: must not be empty'],
    [['add', 'sage', 'x', '--priority', 'soon'], 2, 'a whole number'],
    [['add', 'sage', 'x', '--depends-on', 'nonsense'], 2, 'a task ID such as'],
    [['add', 'saeg', 'x'], 1, 'Did you mean sage?'],
    [['add', 'sage', 'x', '--depends-on', 'TASK-9'], 1, 'There is no TASK-9'],
    [['show', 'TASK-9'], 1, 'crewtab list --all'],
    [['lsit'], 2, 'Did you mean list?'],
  ];
  for (const [args, code, said] of cases) {
    expect(await team.run(...args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(said) });
  }
  expect(team.subjects()).toEqual(['Start']);
});
