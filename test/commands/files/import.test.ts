import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

it('imports in one commit, once, and leaves the heartbeat nothing to escalate, start or merge', async () => {
  const team = makeTeam({ env: { SITE_API_KEY: 'a-made-up-secret-value' } });
  const odd = Array.from({ length: 50 }, (_, n) => `## A-${n}: Odd ${n}\nStatus: hmm\n`).join('\n');
  const rest = [
    '## B-1: Dropped\nStatus: cancelled\n\nThe key was SITE_API_KEY',
    '## B-2: After it\nStatus: todo\nDepends on: B-1',
    '## B-3: Submitted\nStatus: in review',
  ].join('\n\n');
  const file = join(team.out, 'old.md');
  writeFiles(team.out, { 'old.md': `Read this first.\n\n${odd}\n${rest}\n` });
  const before = team.subjects().length;
  writeFiles(team.out, { 'leak.md': '## C-1: Key\nIt is a-made-up-secret-value\n' });
  const leak = await team.run('import', join(team.out, 'leak.md'), '--agent', 'sage');
  expect(leak).toMatchObject({ code: 1, stderr: expect.stringContaining('SITE_API_KEY') });

  const dry = await team.json('import', file, '--agent', 'sage', '--dry-run');
  expect(team.git('status', '--porcelain')).toBe('');
  const real = await team.json('import', file, '--agent', 'sage');
  expect(real).toEqual({ ...dry, dryRun: false });
  expect(team.subjects().slice(before)).toEqual([expect.stringMatching(/and 50 more: imported for sage/)]);
  expect(team.read(real.otherText)).toBe('Read this first.\n');
  expect(team.git('log', '-p')).not.toContain('a-made-up-secret-value');

  await team.runUntilIdle();
  expect(team.notices()).toEqual([]);
  expect(team.calls().filter((call) => !call.startsWith('triage'))).toEqual([]);
  expect(await team.json('list', '--status', 'blocked')).toHaveLength(52);

  await team.ok('archive');
  writeFiles(team.out, { 'old.md': `${odd}\n${rest}\n\n## B-4: New\nStatus: todo\nDepends on: B-3\n` });
  const second = await team.json('import', file, '--agent', 'kai');
  expect(second.skipped).toHaveLength(53);
  expect(second.tasks).toMatchObject([{ id: 'TASK-54', oldId: 'B-4', dependsOn: ['TASK-53'] }]);
  expect((await team.run('import', 'queues/kai/TASK_QUEUE.md', '--agent', 'sage')).stderr).toContain('own queues');
});

it('finds the Backlog.md folder of a project, and refuses a folder with no tasks', async () => {
  const team = makeTeam();
  expect(await team.run('import', team.out, '--agent', 'sage')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No tasks'),
  });
  writeFiles(team.out, {
    'backlog/tasks/task-7 - Paint.md': '---\r\nid: task-7\r\ntitle: Paint\r\nstatus: In Progress\r\n---\r\n',
    'backlog/tasks/readme.md': 'The tasks are here.',
  });
  expect(await team.ok('import', team.out, '--agent', 'sage')).toMatch(/^TASK-1 +task-7 +in-progress +Paint\n\n/);
});
