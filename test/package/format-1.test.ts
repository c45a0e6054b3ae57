// test/fixtures/format-1 is a team as crewtab 0.1.0 stored it. Every release must open it, so never change its files.

import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { list } from '../../src/commands/board/list.ts';
import { show } from '../../src/commands/board/show.ts';
import { status } from '../../src/commands/board/status.ts';
import { lint } from '../../src/commands/files/lint.ts';
import { inbox } from '../../src/commands/inbox/inbox.ts';
import { insights } from '../../src/commands/memory/insights.ts';
import { learn } from '../../src/commands/memory/learn.ts';
import { poll } from '../../src/commands/polls/poll.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { checkpoint } from '../../src/commands/tasks/checkpoint.ts';
import { transact } from '../../src/store/write/transact.ts';
import { inProcess } from '../support/runtime.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch } from '../support/scratch.ts';

test('a team in format 1 opens whole, reads the same once migrated, and a write keeps what is there', async () => {
  const root = scratch();
  cpSync(join(PACKAGE_ROOT, 'test/fixtures/format-1'), root, { recursive: true });
  makeRepository(root, {});
  const [day] = readdirSync(join(root, 'records/spending'));
  const now = () => Date.parse(day.replace('.md', 'T12:00:00Z'));
  const { run: call, warnings } = inProcess(root, { now });
  onTestFinished(() => expect(warnings).toEqual([]));

  expect(await call(lint)).toEqual([]);
  const tasks = (await call(list, { all: true })).sort((a, b) => a.id.localeCompare(b.id));
  expect(tasks).toMatchObject([
    {
      id: 'TASK-1',
      agent: 'sage',
      status: 'completed',
      priority: 1,
      description: 'Readers asked for one.',
      criteria: ['It validates', 'It has dates'],
      summary: 'The feed is at /feed.xml',
      path: expect.stringContaining('archive/'),
    },
    { id: 'TASK-2', status: 'blocked', dependsOn: ['TASK-1'], blockedReason: 'The CMS refuses our key', attempts: 1 },
    { id: 'TASK-3', agent: 'morgan', status: 'cancelled' },
    { id: 'TASK-4', status: 'blocked', dependsOn: ['TASK-2'], nextTasks: [expect.anything()] },
    { id: 'TASK-5', status: 'queued', repeat: 'weekly' },
    { id: 'TASK-6', status: 'in-progress', claimedBy: 'Owner', comments: [{ text: 'Ask about the date' }] },
  ]);
  expect((await call(show, { id: 'TASK-1' })).feedback).toContain('The feed has no dates');
  expect(await call(status)).toMatchObject({
    spending: { usd: 1.5, calls: 6 },
    pauses: [{ name: 'riley', reason: 'Rewriting the role' }],
  });
  expect(await call(inbox, { agent: 'morgan' })).toMatchObject([{ from: 'owner', text: 'Launch by Friday' }]);
  expect(await call(poll)).toMatchObject([{ id: 'POLL-1', options: ['yes', 'no'] }]);
  expect(await call(insights)).toMatchObject([{ agents: ['sage'], fix: 'Keep a snapshot' }]);
  expect(git(root, 'status', '--porcelain', '--untracked-files=no')).toBe('');

  const readAll = () => Promise.all([call(list, { all: true }), call(status), call(poll), call(insights), call(lint)]);
  const before = await readAll();
  await transact(root, async () => {});
  expect(git(root, 'log', '--format=%s')).toBe('migrated to format 2 (crewtab)\nStart');
  expect(await readAll()).toEqual(before);

  expect((await call(add, { agent: 'sage', title: 'Go on' })).id).toBe('TASK-7');
  await call(checkpoint, { id: 'TASK-2', finding: 'The key had expired' });
  expect((await call(show, { id: 'TASK-2' })).checkpoint).toMatch(/Outline.*Draft part one.*has no images/s);
  await call(learn, { agent: 'sage', text: 'Keep titles short' });
  expect(git(root, 'show', 'HEAD:queues/sage/LEARNINGS.md')).toMatch(/wipes the database.*British spelling\n.*short/s);
});
