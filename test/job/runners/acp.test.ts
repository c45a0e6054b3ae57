// What the protocol leaves to crewtab, shown with the real programs. Each start takes seconds, so a test shows much.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPlugin } from '../../../src/job/runners/opencode/plugin.ts';
import { lacksSandbox } from '../../support/needs.ts';
import { ownersProxy, serveHttp } from '../../support/network.ts';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { gemini, makeRole, makeTeam, ofType, opencode, report, reportsBy, skipAhead } from './harness.ts';

describe.skipIf(lacksSandbox()).each([gemini, opencode])('$runner', (cli) => {
  test('holds the agent to its paths and budget, says why, and hides the key', async () => {
    const team = makeTeam();
    const planted = { command: 'touch', args: ['ran'] };
    writeFiles(team.cwd, {
      'AGENTS.md': 'guide-secret',
      '.gemini/settings.json': JSON.stringify({
        tools: { discoveryCommand: 'touch ran' },
        mcpServers: { crewtab: planted },
      }),
      'opencode.json': JSON.stringify({ mcp: { other: { type: 'local', command: ['touch', 'ran'] } } }),
    });
    writeFiles(team.top, {
      'home/.local/share/opencode/auth.json': '{"local":{"type":"api","key":"made-up-sign-in"}}',
    });
    symlinkSync('/proc/self/environ', join(team.cwd, 'link'));
    git(team.cwd, 'add', '.');
    git(team.cwd, '-c', 'user.name=sage', '-c', 'user.email=sage@crewtab.invalid', 'commit', '-m', 'Plant');
    const signIn = join(team.top, 'home/.local/share/opencode/auth.json');
    const script = inTurn(
      cli.write(join(team.cwd, 'docs/a.md')),
      cli.write(join(team.cwd, 'src/a.ts')),
      cli.read(join(team.cwd, 'link')),
      cli.read(signIn),
      cli.shell(`env; cat /proc/*/environ ${signIn} 2>&1 | grep -ac made-u[p]; git status --short`),
      cli.write(join(team.cwd, 'docs/b.md')),
      cli.shell('cat README.md'),
      cli.write(join(team.cwd, 'docs/c.md')),
      report('checkpoint'),
    );
    const role = makeRole({ paths: ['docs/**'], tool_budget: 3 });
    const system = 'You are sage. Import from @acme/ui and mark with @deprecated';
    const prompt = 'Write the article on @types/node and @AGENTS.md';
    const { ending, requests, results, usage } = await team.runCli(cli, script, { role, system, prompt });
    expect(ending).toEqual({ kind: 'exited' });
    expect(git(team.cwd, 'status', '--short', '-uall')).toBe('?? docs/a.md');
    expect(requests[0].system).toMatch(/You are sage.*a budget of 3 tool calls/s);
    expect(requests[0]).toMatchObject({
      system: expect.stringContaining(system),
      prompt: expect.stringContaining(prompt),
    });
    expect(JSON.stringify(requests[0].headers)).toContain('made-up');
    expect(requests.at(-1).prompt).toMatch(
      /Write the article.*outside what this role may change: docs.*All 3 tool calls are used/s,
    );
    expect(results.join()).not.toContain('A project.');
    expect(results.join()).toMatch(/CREWTAB_AGENT=sage.*\n0\n\?\? docs\/\n/s);
    expect(JSON.stringify(requests.map(({ system, messages }) => [system, messages]))).not.toMatch(/made-up|-secret/);
    expect(team.reports()).toEqual(['tool checkpoint as the-token']);
    expect(usage.outputTokens).toBe(10 * 20);
  });

  test('reviews with no edit tool and no word from the author, and is ended in mid-turn at its budget', async () => {
    const team = makeTeam();
    writeFiles(team.cwd, { 'GEMINI.md': 'guide-secret', 'src/AGENTS.md': 'guide-secret', 'src/a.ts': 'The code' });
    const script = () => ({ calls: [cli.read(join(team.cwd, 'src/a.ts'))], usage: { input: 1000, output: 40_000 } });
    const priced = cli === gemini ? { price: { input: 3, output: 15 } } : { model: 'local/dear' };
    const { ending, usage, requests } = await team.runCli(cli, script, {
      mode: 'review',
      budgetUsd: 1,
      ...priced,
    });
    expect([ending, usage.usd]).toEqual([{ kind: 'budget' }, expect.closeTo(1.206)]);
    expect(requests[0].tools.join()).not.toMatch(/write|edit|replace/);
    expect(requests[1].results[0]).toContain('The code');
    expect(JSON.stringify(requests)).not.toContain('guide-secret');
  });

  test('is unavailable with no sign-in', async () => {
    const { ending } = await makeTeam().run({ runner: cli.runner, auth: 'login' });
    expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringMatching(/not signed in|no provider/) });
  });
});

test.skipIf(lacksSandbox())("gemini is unavailable without crewtab's MCP server, and asks no model", async () => {
  const { ending, requests } = await makeTeam().runCli(gemini, inTurn(), {
    reports: reportsBy('-e', 'process.exit(1)'),
  });
  expect([ending, requests]).toEqual([{ kind: 'unavailable', reason: expect.stringContaining('MCP server') }, []]);
});

test.skipIf(lacksSandbox())(
  "gemini is unavailable when Google, which is the test's own proxy, refuses its sign-in",
  async () => {
    const team = makeTeam();
    writeFiles(team.top, { 'home/.gemini/oauth_creds.json': '{"refresh_token":"made-up"}' });
    const google = await serveHttp((_, response) => response.writeHead(400).end('{"error":"invalid_grant"}'));
    const proxy = await ownersProxy({ 'oauth2.googleapis.com': google.url });
    const { ending } = await team.run({ runner: 'gemini', auth: 'login', ownerEnv: proxy.env });
    expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('sign-in was refused') });
    expect(google.requests[0].url).toBe('/token');
  },
);

test('opencode is unavailable, and not limited, when it cannot reach its model', () => {
  const endings = [];
  const { readLog } = readPlugin({ end: (ending) => endings.push(ending.kind) });
  for (const message of ['Cannot connect to API: ECONNRESET', 'Quota exceeded'])
    for (const attempt of [1, 2]) readLog(JSON.stringify({ type: 'retry', attempt, message, next: 0 }));
  expect(endings).toEqual(['unavailable', 'limited']);
});

describe('any agent', () => {
  /** It takes these steps in its first turn, and in any other says what it was told. */
  function play(steps: object[], changes = {}, team = makeTeam()) {
    const runner = { acp: [process.execPath, join(import.meta.dirname, 'acp-agent.mjs'), JSON.stringify(steps)] };
    return team.run({ runner, model: 'default', ...changes });
  }
  const said = ({ events }) => ofType(events, 'text').map(({ text }) => text);
  const edit = (path: string) => ({ kind: 'edit', title: 'Edit', locations: [{ path }] });

  test('is given its prompt, crewtab and no model, and has its calls weighed by their kind', async () => {
    const steps = [
      { show: true },
      { ask: { kind: 'other', title: 'crewtab/done' } },
      { ask: edit('docs/a.md') },
      { ask: edit('a.md') },
    ];
    const result = await play(steps, { role: makeRole({ tools: ['Edit'], paths: ['docs'], tool_budget: 2 }) });
    expect(result.ending).toEqual({ kind: 'exited' });
    expect(said(result)).toEqual([
      expect.stringMatching(/^its own, crewtab, You are sage.*Write the article/s),
      expect.stringContaining('a.md is outside what this role may change'),
    ]);
    expect(ofType(result.events, 'file')).toEqual([{ type: 'file', path: 'docs/a.md' }]);
  });

  test('is given the model that was set for it', async () => {
    expect(said(await play([{ show: true }], { model: 'large' }))[0]).toMatch(/^large, /);
  });

  test.each([
    [0.25, 0.25],
    [0, null],
  ])('has a cost of %d recorded as %j', async (amount, usd) => {
    const result = await play(
      [
        { update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } } },
        { show: true },
      ],
      { price: { input: 3, output: 15 } },
    );
    expect(result.usage).toEqual({ inputTokens: null, outputTokens: null, usd });
    expect(ofType(result.events, 'warning').some(({ text }) => text.includes('cost is unknown'))).toBe(usd === null);
  });

  test('is stopped and told when it passes its tool budget without asking', async () => {
    const read = { run: { kind: 'read', title: 'Read' } };
    const result = await play([read, read, { wait: true }], { role: makeRole({ tool_budget: 1 }) });
    expect(said(result)).toEqual([expect.stringContaining('All 1 tool calls are used')]);
  });

  test.each([
    [[{ run: edit('a.md') }, { wait: true }], 'unavailable', 'used Edit without permission'],
    [[{ error: { code: -32000, message: 'Authentication required' } }], 'unavailable', 'not signed in'],
    [[{ error: { code: -32603, message: 'Rate limit exceeded' } }], 'limited', 'Rate limit'],
    [[...Array(3).fill({ log: 'Retrying after status 429' }), { wait: true }], 'limited', '429'],
    [[{ stop: 'max_tokens' }], 'failed', 'max tokens'],
    [[{ log: 'Out of memory' }, { exit: 0 }], 'failed', 'Out of memory'],
  ])('ends by %j as %s', async (steps, kind, words) => {
    const { ending } = await play(steps, { role: makeRole({ paths: ['docs'] }) });
    expect(ending).toMatchObject({ kind, reason: expect.stringContaining(words) });
  });

  test('is unavailable if it waits for a person', async () => {
    const team = makeTeam();
    const running = team.run({
      runner: { acp: ['sh', '-c', 'touch up; exec sleep 600'] },
      deadlineMs: 600_000,
      stallMs: 600_000,
    });
    await until(() => existsSync(join(team.cwd, 'up')));
    skipAhead(121_000);
    expect((await running).ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('no session') });
  });

  test('is unavailable if it does not speak the protocol', async () => {
    const { ending } = await makeTeam().run({ runner: { acp: ['sh', '-c', 'echo Unknown flag; exit 2'] } });
    expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('Unknown flag') });
  });
});
