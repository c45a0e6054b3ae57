import { expect, test } from 'vitest';
import { runnerFor } from '../../../src/job/runners/runner-for.ts';
import { countedUsd } from '../../../src/schedule/after-call.ts';
import { kill, queuesFor, spending } from '../../support/disasters.ts';
import { until } from '../../support/scratch.ts';
import { scriptedResponsesApi } from '../../support/scripted-responses-api.ts';
import { holdUntil, makeTeam } from '../../support/team.ts';

test('heartbeats that race start no more than the money covers, and status tells of the cap', async () => {
  const agents = ['morgan', 'riley', 'sage', 'kai'];
  const team = makeTeam({
    limits: { usd_per_session: 4, usd_per_day: 8, sessions: 4 },
    files: queuesFor(...agents),
    work: `${holdUntil('go')}; echo '{"type":"usage","usd":3.5}'; echo step >> steps; crewtab done "$CREWTAB_TASK"`,
  });
  await Promise.all(agents.map((agent) => team.ok('heartbeat', agent)));
  expect(team.sessions()).toHaveLength(2);
  team.release('go');
  await team.quiet();
  await team.ok('heartbeat', 'morgan');
  // The third had the last dollar, and was ended at its first report.
  expect(
    spending(team)
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(['budget', 'exited', 'exited']);
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('reached limits.usd_per_day') }),
  );
  expect((await team.run('dispatch', 'kai')).stderr).toContain('budget is spent');
});

test("an agent's cap stops that agent alone, and a cost that nobody reported is unknown", async () => {
  const team = makeTeam({
    limits: { usd_per_agent_day: 1 },
    files: queuesFor('sage', 'kai'),
    work: `[ "$CREWTAB_AGENT" = kai ] && exec crewtab done TASK-2; echo '{"type":"usage","usd":1}'; echo step >> steps`,
  });
  await team.ok('heartbeat', 'morgan');
  await team.quiet();
  expect(Object.fromEntries(spending(team).map(({ agent, usd }) => [agent, usd]))).toEqual({ sage: 1, kai: null });
  expect(team.calls()).toHaveLength(2);
  expect(team.git('log', '--format=%B', '--grep=^TASK-2: session')).toContain('Cost: unknown');
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('sage has reached limits.usd_per_agent_day') }),
  );
});

test('a figure that no call can have is stored as unknown, and the team goes on', async () => {
  const work = `echo '{"type":"usage","usd":0.5,"inputTokens":1e21,"outputTokens":7}'; crewtab done "$CREWTAB_TASK"`;
  const team = makeTeam({ files: queuesFor('kai'), work });
  await team.ok('dispatch', 'kai');
  await team.quiet();
  expect(spending(team)).toMatchObject([{ inputTokens: null, outputTokens: 7, usd: 0.5 }]);
  expect((await team.task('TASK-1')).status).toBe('completed');
});

test('a priced Codex session whose supervisor is killed counts as its whole budget', async () => {
  const checkpoint = { name: 'mcp__crewtab__checkpoint', input: { id: 'TASK-1', done: ['Read host-only-hunter2'] } };
  const api = await scriptedResponsesApi(({ turn }) => (turn === 0 ? { calls: [checkpoint] } : { hang: true }));
  const prices = { 'gpt-5.5': { input: 2, output: 10 } };
  const team = makeTeam({
    settings: { runner: 'codex', auth: 'api-key', models: { work: 'gpt-5.5' }, prices },
    limits: { attempts: 1 },
    env: { ...api.env, DB_PASSWORD: 'host-only-hunter2' },
    files: queuesFor('sage'),
  });
  await team.ok('heartbeat', 'sage');
  await until(() => api.requests.length === 2);
  await kill(Number.parseInt(JSON.parse(team.read(`.crewtab/run/sessions/${team.sessions()[0]}/supervisor.json`)), 10));
  await team.ok('heartbeat', 'sage');
  expect(spending(team)).toMatchObject([{ runner: 'codex', outcome: 'crashed', countedUsd: 10 }]);
  expect(team.read('workspace/TASK-1-progress.md')).toContain('Read [redacted]');
});

test.each([
  ['claude-code', 'opus', 'stalled', null, 10],
  ['claude-code', 'opus', 'limited', null, 0],
  ['codex', 'priced', 'failed', null, 10],
  ['codex', 'priced', 'failed', 2, 2],
  ['codex', 'priced', 'crashed', 2, 10],
  ['codex', 'unpriced', 'crashed', null, 0],
])('%s on %s that ends as %s with %s dollars reported counts as %s', (runner, model, ending, usd, counted) => {
  const [session, prices] = [{ ending, started: true, budgetUsd: 10 }, { priced: { input: 1, output: 1 } }];
  expect(countedUsd(session, { usd, outputTokens: null }, runnerFor(runner).tellsDollars(model in prices))).toBe(
    counted,
  );
});

test.each(['free_disk_mb', 'free_memory_mb'])('under %s nothing starts, and status says so', async (limit) => {
  const team = makeTeam({ limits: { [limit]: 2 ** 40 }, files: queuesFor('sage') });
  for (const agent of ['sage', 'morgan']) await team.ok('heartbeat', agent);
  expect([team.sessions(), team.calls()]).toEqual([[], []]);
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining(limit) }),
  );
  team.write({ 'crewtab.yaml': team.read('crewtab.yaml').replace(String(2 ** 40), '0') });
  await team.ok('heartbeat', 'sage');
  await until(() => team.calls().length === 1);
});
