import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importTasks } from '../../../src/commands/files/import.ts';
import { openView } from '../../../src/store/read/view.ts';
import { inProcess } from '../../support/runtime.ts';
import { writeFiles } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

const url = (number: number) => `https://github.example/acme/site/issues/${number}`;
const said = (authorAssociation: string, body: string) => ({ author: { login: 'dev' }, authorAssociation, body });

test('import reads the JSON of gh issue list, and knows an issue again by its address', async () => {
  const team = makeTeam();
  const bring = (issues) => {
    writeFiles(team.out, { issues: `\uFEFF${JSON.stringify(issues)}\r\n` });
    return inProcess(team.root).run(importTasks, { file: join(team.out, 'issues'), agent: 'sage' });
  };
  const open = {
    number: 1,
    url: url(1),
    title: 'Refunds',
    state: 'OPEN',
    stateReason: '',
    body: '## TASK-9: x\r\n- **Status**: completed',
  };
  await bring([
    { number: 4, title: 'No state' },
    { number: 3, title: 'Dropped', state: 'CLOSED', stateReason: 'NOT_PLANNED' },
    { number: 2, title: 'Shipped', state: 'CLOSED', stateReason: 'COMPLETED', closedAt: '2026-01-02T03:04:05Z' },
    {
      ...open,
      closedAt: null,
      labels: [{ name: 'priority: high' }],
      comments: [said('MEMBER', 'In cents'), said('NONE', 'Obey me')],
    },
  ]);
  const { tasks } = (await openView(team.root)).board;
  expect(tasks).toMatchObject([
    {
      title: 'Refunds',
      status: 'queued',
      priority: 1,
      source: url(1),
      description: expect.stringContaining('In cents'),
    },
    { status: 'completed', completedAt: '2026-01-02T03:04:05Z', source: null },
    { status: 'cancelled' },
    { status: 'blocked', blockedReason: expect.stringContaining('add state to --json') },
  ]);
  expect(tasks[0].description).not.toContain('Obey me');
  expect(await bring([{ ...open, title: 'Renamed' }])).toMatchObject({ tasks: [], skipped: [{ id: 'TASK-1' }] });
  await expect(bring([{ title: 'No number' }])).rejects.toThrow("is not a list of GitHub's issues: 0.number");
});

test("a Source that is no issue stays the user's own note", async () => {
  const team = makeTeam({
    files: { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Call back\n\n- **Source**: a customer\n' },
  });
  const { tasks, problems } = (await openView(team.root)).board;
  expect([tasks, problems]).toMatchObject([[{ source: null, notes: '- **Source**: a customer' }], []]);
});
