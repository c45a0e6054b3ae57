import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { archive } from '../../src/commands/files/archive.ts';
import { lint } from '../../src/commands/files/lint.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { cancel } from '../../src/commands/tasks/cancel.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { driveAt } from '../support/at.ts';
import { KAI } from '../support/in-process.ts';
import { makeTeam } from '../support/team.ts';

const TYPED = `## TASK-1: Check the links

- **Priority**: 2
- **Status**: queued
- **Reviewer**: riley
- **Repeat**: daily
- **Description**: All of them.
- **Acceptance Criteria**:
  - None is broken
- **Next Tasks**:
  - sage: Mend what {{parent_task_id}} found
- **Ticket**: OPS-4

Start at the sitemap.

\`\`\`sh
linkcheck --all
\`\`\`
`;

test('each completion makes the next run in its commit, on time whatever the clock did, until one is cancelled', async () => {
  const team = makeTeam({ settings: { timezone: 'Europe/Berlin' }, files: { [KAI]: TYPED.replaceAll('\n', '\r\n') } });
  const { run, task, setClock, tasks } = driveAt(team, '2026-03-27T08:00Z');
  const play = async (id, begun, ended) => {
    setClock(begun);
    await run(start, { id });
    setClock(ended);
    await run(done, { id, summary: 'Checked' });
    return (await tasks()).find((it) => it.repeat && it.status === 'queued');
  };
  const { description, criteria, notes, nextTasks } = await task('TASK-1');
  expect(notes).toContain('OPS-4');
  expect(await play('TASK-1', '2026-03-27T08:00Z', '2026-03-27T08:40Z')).toMatchObject({
    ...{ id: 'TASK-2', notBefore: '2026-03-28T08:00:00Z', priority: 2, reviewer: 'riley' },
    ...{ description, criteria, notes, nextTasks },
    ...{ startedAt: null, completedAt: null, summary: null, claimedBy: null, attempts: 0 },
  });
  expect(team.subjects().at(-1)).toMatch(/^TASK-1: completed .*adds TASK-2, TASK-3/);
  expect(team.read(KAI)).not.toMatch(/[^\r]\n/);

  // The clock is set back during this run, and summer time begins before the next.
  await run(archive);
  expect((await play('TASK-2', '2026-03-28T08:20Z', '2026-03-28T06:00Z')).notBefore).toBe('2026-03-29T07:00:00Z');
  expect((await play('TASK-4', '2026-04-09T15:00Z', '2026-04-09T15:10Z')).notBefore).toBe('2026-04-10T07:00:00Z');
  expect((await run(edit, { id: 'TASK-6', repeat: '0 18 * * *' })).notBefore).toBe('2026-04-09T16:00:00Z');
  await run(cancel, { id: 'TASK-6' });
  await run(archive);
  expect((await tasks()).map(({ title }) => title)).toEqual([1, 2, 4].map((n) => `Mend what TASK-${n} found`));
});

test('a run completed in the file has one successor, also if reopened or archived; old finished tasks have none', async () => {
  const typed = (n, status) => `## TASK-${n}: Report ${n}\n\n- Status: ${status}\n- Repeat: weekly\n\n`;
  const team = makeTeam({ files: { [KAI]: typed(1, 'queued') + typed(2, 'queued') + typed(3, 'completed') } });
  const { run, save, states } = driveAt(team, '2099-01-01T00:00Z');
  const setStatus = (n, status) =>
    save(KAI, team.read(KAI).replace(new RegExp(`(## TASK-${n}:.*?Status: )\\w+`, 's'), `$1${status}`));
  await team.ok('pause');
  setStatus(1, 'done');
  save(KAI, team.read(KAI) + typed(4, 'done'));
  await team.ok('heartbeat', 'kai');
  expect((await states()).filter((state) => state.endsWith('queued'))).toEqual([
    'TASK-2 kai queued',
    'TASK-5 kai queued',
  ]);

  setStatus(1, 'queued');
  await run(done, { id: 'TASK-1' });
  setStatus(2, 'done');
  team.git('commit', '-qam', 'Did it myself');
  rmSync(join(team.root, '.crewtab'), { recursive: true });
  expect(await run(archive)).toHaveLength(4);
  expect(await states()).toEqual(['TASK-5 kai queued', 'TASK-6 kai queued']);
});

test('a bad Repeat holds its task, and the series goes on once it is mended', async () => {
  const team = makeTeam({ files: { [KAI]: '## TASK-1: Report\n\n- **Repeat**: now and then\n' } });
  const { run, save, states } = driveAt(team, '2026-04-14T10:00Z');
  expect(await run(lint)).toMatchObject([{ line: 3, help: [expect.any(String), 'Example: - **Repeat**: 0 9 * * 1'] }]);
  await team.ok('heartbeat', 'kai');
  expect(team.sessions()).toEqual([]);
  await run(done, { id: 'TASK-1' });
  expect(team.notices().at(-1)).toContain('TASK-1 has no next run');
  expect(await run(archive)).toEqual([]);
  save(KAI, team.read(KAI).replace('now and then', 'daily'));
  await run(archive);
  expect(await states()).toEqual(['TASK-2 kai queued']);
  expect((await run(edit, { id: 'TASK-2', clear: 'repeat' })).repeat).toBeNull();
});

test('an agent can set up only a few series, none more often than daily', async () => {
  const { run, as } = driveAt(makeTeam(), '2026-04-14T10:00Z');
  const task = (repeat) => ({ agent: 'kai', title: 'Look around', repeat });
  await expect(run(add, task('sometimes'))).rejects.toThrow('Example: --repeat');
  for (const repeat of ['1m', '* * * * *', '0-59 3 * * 1', '23h'])
    await expect(as('kai')(add, task(repeat))).rejects.toThrow('Only the owner');
  for (const repeat of ['daily', '0 9 * * *', 'weekly'])
    expect((await as('kai')(add, task(repeat))).notBefore).toBeNull();
  await expect(as('kai')(add, task('daily'))).rejects.toThrow('kai has 3 recurring tasks');
  await expect(as('morgan')(add, task('5m'))).rejects.toThrow('Only the owner');
  expect((await run(add, task('5m'))).repeat).toBe('5m');
});

test('a run that is submitted before it is due uses up its turn', async () => {
  const team = makeTeam({ settings: { timezone: 'UTC', review: { reviewer: 'riley' } } });
  const { run, task } = driveAt(team, '2026-03-01T08:00Z');
  await run(add, { agent: 'kai', title: 'Sweep', repeat: '0 9 * * *' });
  for (const id of ['TASK-1', 'TASK-2', 'TASK-3']) {
    await run(done, { id });
    await run(done, { id, override: true });
  }
  expect((await task('TASK-4')).notBefore).toBe('2026-03-03T09:00:00Z');
});
