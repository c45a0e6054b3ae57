// Endings that are not the task's fault, shown with the real CLIs.
import { describe, expect, test } from 'vitest';
import { lacksSandbox } from '../../support/needs.ts';
import { ownersProxy, serveHttp } from '../../support/network.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { claudeCode, codex, makeTeam } from './harness.ts';

test.each([
  [
    claudeCode,
    'You have reached your specified API usage limits. You will regain access on 2027-02-01.',
    'unavailable',
  ],
  [claudeCode, 'This organization has been disabled.', 'unavailable'],
  [claudeCode, 'Claude Code 2.1.358 does not support this model; version 2.2.0 or newer is required.', 'unavailable'],
  [claudeCode, 'messages.0.content: text content blocks must be non-empty', 'failed'],
  [codex, 'This model requires a newer version of Codex.', 'unavailable'],
  [codex, 'Invalid input: an item has no id', 'failed'],
  [claudeCode, 'Prompt is too long', 'failed'],
  [claudeCode, 'The gateway wants a cost centre.', 'unavailable'],
  [codex, 'The gateway wants a cost centre.', 'unavailable'],
])("a 400 at the first request is the task's fault only if it is about the prompt (%#)", async (cli, message, kind) => {
  const script = () => ({ status: 400, error: { type: 'invalid_request_error', message } });
  expect((await makeTeam().runCli(cli, script, { sandbox: 'off' })).ending).toMatchObject({ kind });
});

test.each([claudeCode, codex])("an unknown 400 later in a session of $runner is the task's", async (cli) => {
  const refusal = { status: 400, error: { type: 'invalid_request_error', message: 'Could not process that' } };
  const script = ({ turn }) => (turn === 0 ? { calls: [cli.shell('true')] } : refusal);
  expect((await makeTeam().runCli(cli, script, { sandbox: 'off' })).ending).toMatchObject({ kind: 'failed' });
});

test('a Codex command that is silent for longer than stall_time is no stall', async () => {
  const { ending, results } = await makeTeam().runCli(codex, inTurn(codex.shell('sleep 12; echo slept')), {
    stallMs: 5000,
    sandbox: 'off',
  });
  expect([ending, results[0]]).toEqual([{ kind: 'exited' }, expect.stringContaining('slept')]);
});

test('Codex stalls though its server runs', async () => {
  const serve = { name: 'exec_command', input: { cmd: 'sleep 600', yield_time_ms: 250 } };
  const script = ({ turn }) => (turn === 0 ? { calls: [serve] } : { hang: true });
  const { ending, requests } = await makeTeam().runCli(codex, script, { stallMs: 5000, sandbox: 'off' });
  expect([ending, requests.length]).toEqual([{ kind: 'stalled' }, 2]);
});

describe('with no env list', () => {
  const keys = { AWS_REGION: 'eu-west-1', AWS_ACCESS_KEY_ID: 'made-up-id', AWS_SECRET_ACCESS_KEY: 'made-up' };

  test.skipIf(lacksSandbox()).each([
    ['bedrock-runtime.eu-west-1.amazonaws.com', { CLAUDE_CODE_USE_BEDROCK: '1', ...keys }, /made-up-id/],
    [
      'europe-west1-aiplatform.googleapis.com',
      {
        CLAUDE_CODE_USE_VERTEX: '1',
        CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
        CLOUD_ML_REGION: 'europe-west1',
        ANTHROPIC_VERTEX_PROJECT_ID: 'site',
      },
      /projects\/site/,
    ],
  ])("Claude Code asks %s, whose name the test's own proxy answers", async (host, variables, sign) => {
    const heard = [];
    const service = await serveHttp(({ url, headers }, response) => {
      heard.push(`${url} ${headers.authorization}`);
      response.writeHead(403).end('{"message":"Scripted"}');
    });
    const proxy = await ownersProxy({ [host]: service.url });
    const ownerEnv = { ...variables, ...proxy.env, ANTHROPIC_API_KEY: undefined };
    const { ending } = await makeTeam().runCli(claudeCode, inTurn(), { ownerEnv });
    expect([ending.kind, heard.join()]).toEqual(['unavailable', expect.stringMatching(sign)]);
  });

  test("a gateway gets its token and headers, and the shell gets neither, nor a cloud's keys", async () => {
    const gateway = {
      ANTHROPIC_API_KEY: undefined,
      ANTHROPIC_AUTH_TOKEN: 'made-up',
      ANTHROPIC_CUSTOM_HEADERS: 'X-Team: made-up-team',
    };
    const changes = { ownerEnv: { ...gateway, ...keys }, sandbox: 'off' };
    const { requests, results } = await makeTeam().runCli(claudeCode, inTurn(claudeCode.shell('env')), changes);
    expect(requests[0].headers).toMatchObject({ authorization: 'Bearer made-up', 'x-team': 'made-up-team' });
    expect(results[0]).toContain('CREWTAB_MODE');
    expect(results[0]).not.toContain('made-up');
  });
});
