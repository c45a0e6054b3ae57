import { expect, test } from 'vitest';
import { queuesFor, spending } from '../../support/disasters.ts';
import { makeTeam } from '../../support/team.ts';

async function work(team) {
  await team.ok('heartbeat', 'morgan');
  await team.quiet();
}

test('three fruitless sessions escalate once, progress goes on to its cap, and a late submission counts', async () => {
  const team = makeTeam({
    limits: { sessions_per_task: 4 },
    files: queuesFor('sage', 'kai', 'riley'),
    work: `case $CREWTAB_AGENT in
      sage) echo "No such table" >&2; exit 1;;
      kai) echo step >> steps;;
      riley) [ "$(grep -c riley "$OUT/calls")" = 3 ] && crewtab done TASK-3;;
      esac`,
  });
  await work(team);
  await work(team);
  const tasks = Object.fromEntries((await team.json('list', '--all')).map((task) => [task.agent, task]));
  expect(tasks).toMatchObject({
    sage: { status: 'blocked', attempts: 3, blockedReason: expect.stringMatching(/no progress.*No such table/) },
    kai: { status: 'blocked', attempts: 4, blockedReason: expect.stringContaining('limits.sessions_per_task') },
    riley: { status: 'completed' },
  });
  expect(team.calls()).toHaveLength(10);
  expect(team.notices().map((notice) => notice.slice(0, 10))).toEqual(['ESCALATION', 'ESCALATION']);
});

test('a limit pauses the runner until its reset with one notice and no strike, and a fallback takes over', async () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 7200;
  const team = makeTeam({
    roles: { kai: { fallback: { model: 'sonnet' } } },
    files: queuesFor('sage', 'kai'),
    work: `[ "$CREWTAB_MODEL" = sonnet ] && exec crewtab done "$CREWTAB_TASK"
      echo '{"type":"limited","resetsAt":${resetsAt}}'; exit 75`,
  });
  await work(team);
  await work(team);
  expect(team.calls().sort()).toEqual(['work kai TASK-2 opus', 'work kai TASK-2 sonnet', 'work sage TASK-1 opus']);
  expect(await team.json('list')).toMatchObject([{ id: 'TASK-1', attempts: 0, blockedReason: null }]);
  expect(team.notices()).toEqual([expect.stringContaining(new Date(resetsAt * 1000).toISOString().slice(0, 19))]);
});

test('a runner that is always limited is not asked in a loop, even with no delay', async () => {
  const team = makeTeam({ files: queuesFor('sage'), work: 'exit 75' });
  await work(team);
  expect([team.calls().length, team.notices().length]).toEqual([6, 1]);
});

test.each([
  ['runner that cannot start', { settings: { runner: { command: ['no-such-agent'] } } }, /Runner.*was not found/],
  ['broken setup', { project: { setup: ['echo No lockfile; false'] } }, /Project site is paused.*No lockfile/],
  ['missing project', { settings: { projects: { site: { path: '../gone' } } } }, /Project site is paused.*gone/],
])('a %s pauses dispatch with one notice, and strikes no task', async (_, options, notice) => {
  const team = makeTeam({
    ...options,
    limits: { retry_delay: '1m', sessions: 2 },
    files: queuesFor('sage', 'kai', 'riley'),
  });
  await work(team);
  await work(team);
  expect(spending(team)).toHaveLength(2);
  expect((await team.json('list')).map(({ attempts, strikes }) => attempts + strikes)).toEqual([0, 0, 0]);
  expect(team.notices()).toEqual([expect.stringMatching(notice)]);
});
