import { expect, test } from 'vitest';
import { until } from '../support/scratch.ts';
import { DILIGENT, holdUntil, makeTeam } from '../support/team.ts';
import { TYPED_QUEUES } from '../whole/typed-queues.ts';

const work = (team) => team.calls().filter((call) => call.startsWith('work sage'));

test.each([
  ['fails', 'exit 1'],
  ['prints nonsense', 'echo Certainly'],
  [
    'names a task that is not its own',
    `echo '{"actions":[{"type":"defer","task":"TASK-12","minutes":5},{"type":"shell"}]}'`,
  ],
])('a triage that %s leaves the plan in priority order', async (_, triage) => {
  const team = makeTeam({ triage, files: TYPED_QUEUES });
  await team.runUntilIdle();
  expect(work(team)).toEqual(['work sage TASK-33 opus', 'work sage TASK-34 opus']);
  expect((await team.task('TASK-12')).status).toBe('completed');
});

test('triage can defer, and an overlapping heartbeat exits 0 without a second call', async () => {
  const defer = `echo '{"actions":[{"type":"defer","task":"TASK-33","minutes":60,"reason":"After the launch"}]}'`;
  const team = makeTeam({ triage: `${holdUntil('answer')}; ${defer}`, files: TYPED_QUEUES });
  const first = team.ok('heartbeat', 'sage');
  await until(() => team.calls().length > 0);
  expect(await team.json('heartbeat', 'sage')).toMatchObject({ overlapped: true });
  // The lock is free during the call.
  await team.ok('comment', 'TASK-33', 'Meanwhile');
  team.release('answer');
  await first;
  await team.quiet();
  expect(team.calls()).toEqual(['triage sage - sonnet', 'work sage TASK-34 opus', 'work kai TASK-12 opus']);
  expect(Date.parse((await team.task('TASK-33')).notBefore)).toBeGreaterThan(Date.now());
});

test('a clean exit is not done, and the next session opens with the checkpoint', async () => {
  const first =
    'echo draft > draft.txt; crewtab checkpoint TASK-1 --done "Drafted" --next "Polish" --dead-end "No export"';
  const team = makeTeam({ work: `if [ -f draft.txt ]; then ${DILIGENT}; else ${first}; fi` });
  await team.ok('add', 'sage', 'Write it');
  await team.ok('dispatch', 'sage');
  await team.quiet();
  expect(team.readOut('prompt-work-TASK-1')).toMatch(
    /# Your checkpoint[\s\S]*Drafted[\s\S]*Polish[\s\S]*No export[\s\S]*# Your task/,
  );
  expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 2 });
  expect(team.git('ls-files', 'workspace/TASK-1/')).toBe('workspace/TASK-1/TASK-1.txt\nworkspace/TASK-1/draft.txt');
  expect(await team.ok('logs', 'TASK-1')).toContain('INFO -- Resuming TASK-1 (in-progress, P3): Write it');
});

test('completing a dependency by hand frees and announces what waited, blocked or queued', async () => {
  const queue = (status: string) => `## TASK-1: One\n\n- **Status**: ${status}\n`;
  const waiting = (id: number, status: string) =>
    `## TASK-${id}: Waits\n\n- **Status**: ${status}\n- **Depends On**: TASK-1\n\n`;
  const team = makeTeam({
    files: {
      'queues/sage/TASK_QUEUE.md': queue('blocked'),
      'queues/kai/TASK_QUEUE.md': waiting(2, 'queued') + waiting(3, 'blocked'),
    },
  });
  await team.runUntilIdle();
  expect(team.calls()).toEqual([]);
  team.write({ 'queues/sage/TASK_QUEUE.md': queue('completed') });
  await team.runUntilIdle();
  expect(team.notices()).toEqual([
    'UNBLOCK: kai TASK-2 — sage TASK-1 completed',
    'UNBLOCK: kai TASK-3 — sage TASK-1 completed',
  ]);
  expect(await team.json('list')).toEqual([]);
});

test('a task that upkeep cannot write holds up no other', async () => {
  // It is at the limit of lines for a task, so escalating it has no room.
  const full = `## TASK-1: Full\n- Status: blocked\n- Blocked Reason: No key\n\n${'A note.\n'.repeat(4996)}`;
  const team = makeTeam({
    files: { 'queues/kai/TASK_QUEUE.md': full, 'queues/sage/TASK_QUEUE.md': '## TASK-2: Fine\n' },
  });
  expect(await team.run('heartbeat', 'sage')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('TASK-1 was left as it is'),
  });
  await team.quiet();
  expect((await team.task('TASK-2')).status).toBe('completed');
});
