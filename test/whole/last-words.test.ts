import { describe, expect, test } from 'vitest';
import { CLIS, claudeCode } from '../job/runners/harness.ts';
import { makeTeam } from '../support/team.ts';

async function runTask(cli, script, limits = {}) {
  const api = await cli.serve(script);
  const settings = { runner: cli.runner, auth: 'api-key', models: { heartbeat: cli.model, work: cli.model } };
  const team = makeTeam({ settings, limits, env: api.env, files: { '.env': 'DB_PASSWORD=a-made-up-password\n' } });
  await team.ok('add', 'sage', 'Migrate the table');
  await team.ok('dispatch', 'sage');
  await team.quiet();
  return { team, requests: api.requests, task: await team.task('TASK-1') };
}

const wasReminded = ({ messages }) => JSON.stringify(messages).includes('stopping without a report');

describe.each(CLIS)('$runner', (cli) => {
  test('is asked once to report, and its last words reach the checkpoint, the next prompt and the owner', async () => {
    const script = (request) => ({
      text: wasReminded(request) ? 'Sorry.' : 'The database refuses a-made-up-password.',
    });
    const { team, requests, task } = await runTask(cli, script, { attempts: 2 });
    expect(requests.map(wasReminded)).toEqual([false, true, false, true]);
    const checkpoint = team.read('workspace/TASK-1-progress.md');
    for (const text of [checkpoint, requests[2].prompt, task.blockedReason]) {
      expect(text).toContain('The database refuses');
      expect(text).not.toContain('a-made-up-password');
    }
  });
});

test('an agent that blocks its task when it is asked has one session', async () => {
  const block = { name: 'mcp__crewtab__block', input: { id: 'TASK-1', reason: 'No database' } };
  const script = ({ turn }) => (turn === 1 ? { calls: [block] } : { text: 'There is no database.' });
  const { requests, task } = await runTask(claudeCode, script);
  expect([requests.length, task.status, task.blockedReason]).toEqual([3, 'blocked', 'No database']);
});

test('a spend limit pauses the runner, and strikes no task', async () => {
  const error = { type: 'invalid_request_error', message: 'You have reached your specified API usage limits.' };
  const { team, task } = await runTask(claudeCode, () => ({ status: 400, error }));
  expect(task).toMatchObject({ attempts: 0, strikes: 0 });
  expect(await team.ok('status')).toContain('specified API usage limits');
});

test("a full disk is the machine's fault", async () => {
  const team = makeTeam({ work: 'echo "cannot write: No space left on device" >&2; exit 1' });
  await team.ok('add', 'sage', 'Migrate the table');
  await team.ok('dispatch', 'sage');
  await team.quiet();
  expect([team.calls().length, await team.task('TASK-1')]).toMatchObject([1, { attempts: 0, strikes: 0 }]);
});

test("status has an agent's obstacle from its first fruitless session", async () => {
  const team = makeTeam({ work: 'echo "The database is down"', limits: { retry_delay: '1h' } });
  await team.ok('add', 'sage', 'Migrate the table');
  await team.ok('dispatch', 'sage');
  await team.quiet();
  expect(await team.ok('status')).toContain('TASK-1 (sage) made no progress, and said: The database is down');
  await team.ok('cancel', 'TASK-1');
  expect(await team.ok('status')).not.toContain('The database is down');
});
