// What lint and doctor find out before any session starts.

import { describe, expect, test } from 'vitest';
import { readRole } from '../../../src/format/role/read-role.ts';
import { runnerFor } from '../../../src/job/runners/runner-for.ts';
import { priceUsage } from '../../../src/job/runners/usage.ts';
import { globMatcher } from '../../../src/team/globs.ts';
import { scratch, writeFiles } from '../../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../../support/scripted-messages-api.ts';
import { makeRole, PATH } from './harness.ts';

const command = { command: ['./agent'] };

describe('unenforceable', () => {
  test.each(['TodoRead', 'Monitor', 'KillBash', 'Task', 'SendMessage'])(
    'agrees with the role reader that %s is a tool',
    (tool) => {
      const { role, problems } = readRole(`---\ntools: Read, ${tool}\n---\n`, 'sage', 'agents/sage.md');
      expect([...problems, ...runnerFor('claude-code').unenforceable(role, 'auto')]).toEqual([]);
    },
  );

  test.each([
    ['claude-code', { tools: ['Read', 'Edit', 'Bash(git diff:*)', 'mcp__docs__search', 'Task'], maxTurns: 4 }, 'auto'],
    ['claude-code', { tools: ['Read'], disallowedTools: ['Read(./secrets/**)'] }, 'off'],
    ['codex', { tools: ['Bash', 'Read', 'WebFetch(domain:example.com)'], tool_budget: 3, paths: ['a/**'] }, 'required'],
    [command, { paths: ['docs/**'], model: 'small' }, 'required'],
  ])('%j can enforce %j', (runner, role, sandbox) => {
    expect(runnerFor(runner).unenforceable(makeRole(role), sandbox)).toEqual([]);
  });

  test.each([
    ['claude-code', { disallowedTools: ['bash'] }, 'auto', 'Did you mean Bash?'],
    ['claude-code', { disallowedTools: ['Bash(rm:*'] }, 'auto', 'Did you mean Bash?'],
    ['codex', { tools: ['Bash', 'Wirte'] }, 'auto', 'Did you mean Write?'],
    ['claude-code', { disallowedTools: ['Edit(/src/**)'] }, 'auto', 'Start it with ./'],
    ['claude-code', { tools: ['Read(docs/**)'] }, 'auto', 'limits nothing'],
    ['claude-code', { disallowedTools: ['Read(./secrets/**)'] }, 'off', 'Set sandbox: required'],
    ['claude-code', { disallowedTools: ['mcp__crewtab__done'] }, 'auto', 'every session has'],
    ['codex', { tools: ['Bash(git diff:*)'] }, 'auto', 'whole tools only'],
    ['codex', { tools: ['Read'] }, 'auto', 'needs Bash'],
    ['codex', { disallowedTools: ['Read'] }, 'auto', 'through which Codex reads'],
    ['codex', { maxTurns: 4 }, 'auto', 'Use tool_budget'],
    ['gemini', { tools: ['Bash(git diff:*)'] }, 'auto', 'whole tools only'],
    ['opencode', { maxTurns: 4 }, 'auto', 'Use tool_budget'],
    [{ acp: ['agent'] }, { disallowedTools: ['mcp__docs__delete'] }, 'auto', 'Name the server'],
    [command, { tools: [] }, 'auto', 'cannot enforce tools'],
    [command, { tool_budget: 3 }, 'auto', 'cannot enforce tool_budget'],
  ])('%j cannot enforce %j with sandbox %s', (runner, role, sandbox, wayOut) => {
    expect(runnerFor(runner).unenforceable(makeRole(role), sandbox)).toEqual([expect.stringContaining(wayOut)]);
  });
});

describe('checkRunner', () => {
  async function failures(runner, auth: string, env = {}, root = scratch()) {
    const ownerEnv = { PATH, HOME: root, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...env };
    const checks = await runnerFor(runner).check({ root, auth, ownerEnv });
    return checks.filter((check) => !check.ok).map((check) => `${check.detail} ${check.mend}`);
  }

  test.each([
    ['claude-code', 'ANTHROPIC_API_KEY', 'claude setup-token'],
    ['codex', 'OPENAI_API_KEY', 'codex login'],
  ])('%s takes a key as a sign-in only with api-key', async (runner, key, signIn) => {
    expect(await failures(runner, 'login', { [key]: 'made-up' })).toEqual([expect.stringContaining(signIn)]);
    expect(await failures(runner, 'api-key')).toEqual([expect.stringContaining(key)]);
    expect(await failures(runner, 'api-key', { [key]: 'made-up' })).toEqual([]);
  });

  test('gemini needs its sign-in or a key, and opencode a provider in settings that can be read', async () => {
    const root = scratch();
    for (const name of ['gemini', 'opencode']) writeFiles(root, { [name]: '#!/bin/sh\necho 9.0.0' });
    const check = (runner: string, auth = 'login') => failures(runner, auth, { PATH: root }, root);
    expect(await check('gemini')).toEqual([expect.stringContaining('sign in with Google')]);
    expect(await check('gemini', 'api-key')).toEqual([expect.stringContaining('GEMINI_API_KEY')]);
    expect(await check('opencode')).toEqual([expect.stringContaining('no provider')]);
    writeFiles(root, { '.gemini/oauth_creds.json': '{}', '.config/opencode/opencode.json': '{"provider":{"a":{}}}' });
    expect([await check('gemini'), await check('opencode')]).toEqual([[], []]);
    writeFiles(root, { '.config/opencode/opencode.json': '{' });
    expect(await check('opencode')).toEqual([expect.stringContaining('opencode.json cannot be read')]);
  });

  test("takes a subscription's token as a sign-in", async () => {
    const env = { CLAUDE_CODE_OAUTH_TOKEN: 'made-up', ...(await scriptedMessagesApi(inTurn())).env };
    expect(await failures('claude-code', 'login', env)).toEqual([]);
  });

  test.each([
    { apiKeyHelper: 'echo made-up' },
    { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9', ANTHROPIC_AUTH_TOKEN: 'made-up' } },
    { env: { CLAUDE_CODE_USE_BEDROCK: '1', CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1' } },
  ])('takes %j in the settings, which sessions never load, for no sign-in', async (settings) => {
    const root = scratch();
    writeFiles(root, { '.claude/settings.json': JSON.stringify(settings) });
    expect(await failures('claude-code', 'login', {}, root)).toEqual([expect.stringContaining('Sessions do not load')]);
  });

  test.each(['login', 'api-key'])('takes Bedrock and Vertex as they are set in .env, with auth %s', async (auth) => {
    expect(await failures('claude-code', auth, { CLAUDE_CODE_USE_BEDROCK: '1' })).toEqual([]);
    expect(await failures('claude-code', auth, { CLAUDE_CODE_USE_VERTEX: 'true' })).toEqual([]);
  });

  test('says how to mend a CLI that is missing or old', async () => {
    const bin = scratch();
    expect(await failures('codex', 'login', { PATH: bin })).toEqual([expect.stringMatching(/not on PATH.*install/)]);
    writeFiles(bin, { codex: '#!/bin/sh\necho codex-cli 0.99.0' });
    expect(await failures('codex', 'login', { PATH: bin })).toEqual([expect.stringMatching(/0.99.0 is older/)]);
  });

  test("looks for a command's program from the team's root", async () => {
    const root = scratch();
    expect(await failures(command, 'login', {}, root)).toEqual([expect.stringContaining('chmod +x')]);
    writeFiles(root, { agent: '#!/bin/sh\n' });
    expect(await failures(command, 'login', {}, root)).toEqual([]);
  });
});

test("cached tokens have their own price, and a runner's dollars win over any price", () => {
  const spent = { inputTokens: 3e6, cachedTokens: 2e6, outputTokens: 1e6, usd: null };
  expect(priceUsage(spent, { input: 2, cached_input: 0.5, output: 10 }).usd).toBe(13);
  expect(priceUsage(spent, { input: 2, output: 10 }).usd).toBe(16);
  expect(priceUsage({ ...spent, usd: 1 }, { input: 2, output: 10 }).usd).toBe(1);
});

test.each([
  [undefined, ['a.md', 'docs/.a.md', 'docs/legal/a.md', 'src/a.ts']],
  [[], []],
  [['docs/**'], ['docs/.a.md', 'docs/legal/a.md']],
  [['docs/*'], ['docs/.a.md']],
  [
    ['./docs/legal/', 'src'],
    ['docs/legal/a.md', 'src/a.ts'],
  ],
  [['docs/**', '!docs/legal'], ['docs/.a.md']],
  [['!docs/**'], ['a.md', 'src/a.ts']],
])('paths %j allow %j', (paths, allowed) => {
  expect(['a.md', 'docs/.a.md', 'docs/legal/a.md', 'src/a.ts'].filter(globMatcher(paths))).toEqual(allowed);
});
