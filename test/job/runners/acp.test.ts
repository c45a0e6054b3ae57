// What the protocol leaves to crewtab, shown with the real programs. Each start takes seconds, so a test shows much.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksSandbox } from '../../support/needs.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { gemini, makeRole, makeTeam, ofType, opencode, report } from './harness.ts';

describe.skipIf(lacksSandbox()).each([gemini, opencode])('$runner', (cli) => {
  test('holds the agent to its paths and budget, says why, and keeps the key and the checkout from each other', async () => {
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
      cli.shell(`env; cat /proc/*/environ ${signIn} | grep -ac made-u[p]; git status --short`),
      ...Array(2).fill(cli.write(join(team.cwd, 'docs/b.md'))),
      report('checkpoint'),
    );
    const role = makeRole({ paths: ['docs/**'], tool_budget: 3 });
    const { ending, events, requests, results, usage } = await team.runCli(cli, script, { role });
    console.log(JSON.stringify([events, requests.at(-1).prompt]));
    expect(ending).toEqual({ kind: 'exited' });
    expect(git(team.cwd, 'status', '--short', '-uall')).toBe('?? docs/a.md');
    expect(requests[0].system).toMatch(/You are sage.*a budget of 3 tool calls/s);
    expect(JSON.stringify(requests[0].headers)).toContain('made-up');
    expect(requests.at(-1).prompt).toMatch(/outside what this role may change: docs.*All 3 tool calls are used/s);
    expect(results.join()).toMatch(/CREWTAB_AGENT=sage.*\n0\n\?\? docs\/\n/s);
    expect(JSON.stringify(requests.map(({ system, messages }) => [system, messages]))).not.toMatch(/made-up|-secret/);
    expect(team.reports()).toEqual(['tool checkpoint as the-token']);
    expect(usage.outputTokens).toBe(9 * 20);
  });

  test('reviews with no edit tool and no word from the author, and is ended in mid-turn at its budget', async () => {
    const team = makeTeam();
    writeFiles(team.cwd, { 'GEMINI.md': 'guide-secret', 'src/AGENTS.md': 'guide-secret', 'src/a.ts': 'The code' });
    const script = () => ({ calls: [cli.read(join(team.cwd, 'src/a.ts'))], usage: { input: 1000, output: 40_000 } });
    const priced = cli === gemini ? { price: { input: 3, output: 15 } } : { model: 'local/dear' };
    const { ending, usage, requests, events } = await team.runCli(cli, script, {
      mode: 'review',
      budgetUsd: 1,
      ...priced,
    });
    console.log(JSON.stringify(events), requests.length);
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
