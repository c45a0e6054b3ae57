import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { makeTeam, type TestTeam } from '../support/team.ts';

function typeInLatin1({ root }: TestTeam, path: string, text: string) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  appendFileSync(join(root, path), Buffer.from(text, 'latin1'));
}

test('an inbox that is not UTF-8 holds up no task, and is read once it is mended', async () => {
  const team = makeTeam({ settings: { agents: ['morgan', 'sage'] } });
  team.write({
    'queues/sage/TASK_QUEUE.md': [
      '## TASK-1: Write\n- **Status**: queued\n',
      '## TASK-2: Dropped\n- **Status**: cancelled\n',
      '## TASK-3: Waits\n- **Status**: blocked\n- **Depends On**: TASK-2\n',
    ].join('\n'),
  });
  for (const agent of ['morgan', 'sage']) typeInLatin1(team, `queues/${agent}/INBOX.md`, 'Mind the café\n');
  await team.runUntilIdle();
  expect(team.calls()).toEqual(['work sage TASK-1 opus']);
  expect((await team.task('TASK-1')).status).toBe('completed');
  expect(team.notices().join('\n')).toMatch(/ESCALATION.*TASK-3/);
  expect((await team.run('status')).stdout).toContain('sage/INBOX.md is not UTF-8');

  team.write({ 'queues/sage/INBOX.md': 'Mind the café\n' });
  await team.ok('heartbeat', 'sage');
  expect(team.readOut('prompt-triage-sage')).toContain('Mind the café');
});

test('a queue or a checkpoint that is not UTF-8 keeps its bytes, and the other agents work on', async () => {
  const team = makeTeam({
    settings: { agents: ['morgan', 'sage'] },
    work: 'if [ -e half ]; then crewtab done "$CREWTAB_TASK"; else echo > half; fi',
  });
  await team.ok('add', 'morgan', 'Write');
  const [queue, checkpoint] = ['queues/sage/TASK_QUEUE.md', 'workspace/TASK-1-progress.md'];
  const typed = '## TASK-2: Café\n- **Status**: blocked\n- **Depends On**: TASK-1\n\n## TASK: New\n';
  typeInLatin1(team, queue, typed);
  typeInLatin1(team, checkpoint, 'Café\n');
  await team.runUntilIdle();
  expect((await team.task('TASK-1')).status).toBe('completed');
  expect((await team.run('status')).stdout).toMatch(/sage\/TASK_QUEUE.md.*not UTF-8/s);
  expect([queue, checkpoint].map((path) => readFileSync(join(team.root, path), 'latin1'))).toEqual([typed, 'Café\n']);

  team.write({ [queue]: typed });
  await team.ok('heartbeat', 'morgan');
  expect((await team.json('list', '--all')).map(({ id }) => id).sort()).toEqual(['TASK-1', 'TASK-2', 'TASK-3']);
  expect(team.notices().at(-1)).toMatch(/^UNBLOCK: sage TASK-2/);
});
