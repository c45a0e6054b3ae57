import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../support/scratch.ts';
import { startSlackEmulator } from '../support/slack-emulator.ts';
import { DILIGENT, makeTeam } from '../support/team.ts';
import { TYPED_QUEUES } from './typed-queues.ts';

test('typed tasks are triaged, worked, checked and merged, and the one that waited starts at once', async () => {
  const slack = await startSlackEmulator();
  const team = makeTeam({
    settings: { slack: { channel: slack.channel, api_url: slack.url } },
    env: { SLACK_BOT_TOKEN: slack.token },
    project: { checks: ['test -f TASK-34.txt'] },
    triage: `echo '{"actions":[{"type":"reorder","tasks":["TASK-34"]}]}'`,
    work: `ls > "$OUT/saw-$CREWTAB_TASK"; crewtab checkpoint "$CREWTAB_TASK" --done "Outline"; ${DILIGENT}`,
  });
  team.write(TYPED_QUEUES);

  await team.ok('heartbeat', 'sage');
  await team.quiet();

  expect(team.calls().slice(0, 2)).toEqual(['triage sage - sonnet', 'work sage TASK-34 opus']);
  expect(team.calls().slice(2).sort()).toEqual(['work kai TASK-12 opus', 'work sage TASK-33 opus']);
  expect(team.subjects().filter((subject) => /^TASK-34:|^TASK-12: in-p|by hand/.test(subject))).toEqual([
    'TASK-12, TASK-33, TASK-34: edited by hand (Owner)',
    'TASK-34: in-progress (sage)',
    'TASK-34: checkpoint (sage)',
    'TASK-34: in-review (sage)',
    'TASK-34: session ended (sage)',
    'TASK-34: completed (sage), unblocks TASK-12',
    'TASK-12: in-progress (kai)',
  ]);
  expect(team.git('log', '--format=%an', '--grep=^TASK-12: in-review')).toBe('kai');
  expect(team.readOut('saw-TASK-12')).toContain('TASK-34.txt');
  expect(readdirSync(team.site).sort()).toEqual(['.git', 'README.md', 'TASK-12.txt', 'TASK-33.txt', 'TASK-34.txt']);
  expect(git(team.site, 'status', '--porcelain')).toBe('');
  expect(team.git('status', '--porcelain')).toBe('');
  expect(await team.json('list')).toEqual([]);

  await team.ok('heartbeat', 'morgan');
  expect(await slack.messages()).toEqual(['UNBLOCK: kai TASK-12 — sage TASK-34 completed']);

  const logs = readdirSync(join(team.root, 'logs/sage'));
  const log = (part: string) =>
    team
      .read(`logs/sage/${logs.find((name) => name.includes(part))}`)
      .trimEnd()
      .split('\n');
  expect(log('TASK-34')[0]).toMatch(
    /^INFO \d{4}-\d\d-\d\dT[\d:]{8}Z === Session Start \| Type: dedicated_work_session \| Agent: sage ===$/,
  );
  expect(log('TASK-34')[1]).toBe('INFO -- Starting TASK-34 (in-progress, P2): Write the launch article');
  expect(log('TASK-34').at(-1)).toMatch(/^INFO \S+Z === Session End \| Actions: Wrote it ===$/);
  expect(log('triage')[0]).toContain('Type: heartbeat | Agent: sage');
  expect(team.read('.crewtab/supervisor.log')).toBe('');
});

test('an idle round of six heartbeats makes no call and no commit', async () => {
  const agents = ['morgan', 'riley', 'pax', 'sage', 'quinn', 'kai'];
  const team = makeTeam({ settings: { agents } });
  await team.ok('add', 'sage', 'Only task');
  await team.runUntilIdle();
  const [head, calls] = [team.git('rev-parse', 'HEAD'), team.calls()];
  for (const agent of agents) expect(await team.ok('heartbeat', agent)).toBe(`${agent}: idle\n`);
  expect(calls).toEqual(['work sage TASK-1 opus']);
  expect([team.git('rev-parse', 'HEAD'), team.calls(), team.git('status', '--porcelain')]).toEqual([head, calls, '']);
});
