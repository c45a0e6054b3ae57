import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HANG, hanging, isRunning, logsOf, queuesFor, residentMb, spending } from '../../support/disasters.ts';
import { until } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

test('a silent agent is ended as stalled, and a talking one is warned and ended at its deadline', async () => {
  const team = makeTeam({
    limits: { session_time: '4s', stall_time: '2s', attempts: 1 },
    files: queuesFor('sage', 'kai'),
    work: `[ "$CREWTAB_AGENT" = sage ] && exec sleep 600
      trap 'cp "$CREWTAB_NOTICE_FILE" "$OUT/notice"; exit' INT; while :; do echo; sleep 0.1; done`,
  });
  await team.ok('heartbeat', 'morgan');
  await team.quiet();
  const outcomes = Object.fromEntries(spending(team).map(({ agent, outcome }) => [agent, outcome]));
  expect(outcomes).toEqual({ sage: 'stalled', kai: 'deadline' });
  expect(team.readOut('notice')).toContain('Write your checkpoint now');
});

test('stop, cancel, assign and pause --now each end a session and keep its work; resume goes on', async () => {
  const team = makeTeam({
    limits: { sessions: 4 },
    files: queuesFor('sage', 'kai', 'riley', 'morgan'),
    work: `[ -e "$OUT/resumed" ] && exec crewtab done "$CREWTAB_TASK"; echo half > draft; ${HANG}`,
  });
  await team.ok('heartbeat', 'morgan');
  const pids = await Promise.all([1, 2, 3, 4].map((number) => hanging(team, `TASK-${number}`)));
  await team.ok('pause');
  const orders = [
    ['stop', 'TASK-1'],
    ['cancel', 'TASK-2'],
    ['assign', 'TASK-3', 'sage'],
    ['pause', '--now'],
  ];
  for (const [at, order] of orders.entries()) {
    expect(isRunning(pids[at].agent)).toBe(true);
    await team.ok(...order);
    await until(() => !isRunning(pids[at].agent), order[0]);
  }
  await team.quiet();
  expect(team.git('ls-files', 'workspace/*/draft').split('\n')).toHaveLength(4);
  expect(await team.ok('heartbeat', 'morgan')).toBe('morgan: idle\n');

  team.release('resumed');
  await team.ok('resume');
  await team.ok('heartbeat', 'morgan');
  await team.quiet();
  expect(team.calls().slice(4).sort()).toEqual(['work morgan TASK-4 opus', 'work sage TASK-3 opus']);
  const statuses = Object.fromEntries((await team.json('list', '--all')).map(({ id, status }) => [id, status]));
  expect(statuses).toEqual({
    'TASK-1': 'blocked',
    'TASK-2': 'cancelled',
    'TASK-3': 'completed',
    'TASK-4': 'completed',
  });
});

test('cancelling or moving a task in the file ends its session, which can then write nothing', async () => {
  const team = makeTeam({
    files: queuesFor('sage', 'kai'),
    work: `[ "$CREWTAB_AGENT" = riley ] && { ${HANG}; }
      trap 'crewtab done "$CREWTAB_TASK" 2>> "$OUT/late"; exit' INT
      touch "$OUT/$CREWTAB_AGENT"; echo up >> "$OUT/up"; while :; do sleep 0.1; done`,
  });
  await team.ok('heartbeat', 'morgan');
  await until(() => team.readOut('up') === 'up\nup\n');
  team.write({
    'queues/sage/TASK_QUEUE.md': team.read('queues/sage/TASK_QUEUE.md').replace('in-progress', 'cancelled'),
    'queues/riley/TASK_QUEUE.md': team.read('queues/kai/TASK_QUEUE.md'),
    'queues/kai/TASK_QUEUE.md': '# kai\n',
  });
  await hanging(team, 'TASK-2');
  await until(() => spending(team).length === 2);
  expect(team.calls().at(-1)).toBe('work riley TASK-2 opus');
  expect(team.subjects().join('\n')).not.toContain('in-review');
  expect(team.readOut('late')).toContain('This session can write nothing');
});

test('a flood of output leaves the supervisor and the log small, and a frozen supervisor is replaced', async () => {
  const team = makeTeam({
    limits: { attempts: 1 },
    files: queuesFor('sage'),
    work: `yes "$(printf '%0200d' 1)" | head -c 100000000; head -c 50000000 /dev/zero | tr '\\0' x; echo; ${HANG}`,
  });
  await team.ok('heartbeat', 'sage');
  const { agent, supervisor } = await hanging(team);
  expect(residentMb(supervisor)).toBeLessThan(100);

  process.kill(supervisor, 'SIGSTOP');
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(join(team.root, '.crewtab/run/sessions', team.sessions()[0], 'supervisor.json'), anHourAgo, anHourAgo);
  await team.ok('heartbeat', 'sage');
  expect([agent, supervisor].filter(isRunning)).toEqual([]);
  expect(spending(team)).toMatchObject([{ outcome: 'crashed' }]);
  expect(logsOf(team, 'sage').length).toBeLessThan(60_000);
});

test('a supervisor goes on with the session that it has started, which can be stopped like any other', async () => {
  const team = makeTeam({
    limits: { sessions: 1 },
    files: queuesFor('sage', 'kai'),
    work: `[ -e "$OUT/first" ] || { echo $PPID > "$OUT/first"; exec crewtab block "$CREWTAB_TASK" --reason Stuck; }
      echo "$CREWTAB_TASK" > "$OUT/second"; ${HANG}`,
  });
  await team.ok('heartbeat', 'morgan');
  const id = (await until(() => team.readOut('second'))).trim();
  const { agent, supervisor } = await hanging(team, id);
  expect(supervisor).toBe(Number(team.readOut('first')));
  await team.ok('pause');
  await team.ok('stop', id);
  await until(() => !isRunning(agent) && !isRunning(supervisor));
  expect(team.sessions()).toEqual([]);
});
