// What a session is given, and what ends it, shown with the real CLIs.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { CLIS, claudeCode, codex, makeTeam, ofType, reportsBy, skipAhead, TRIAGE } from './harness.ts';

describe.each(CLIS)('$runner', (cli) => {
  test("gives the shell the allow-list and the role's variables, and never the key", async () => {
    const team = makeTeam();
    const profile = 'export FROM_PROFILE=profile-secret PATH=/usr/bin:/bin\n';
    writeFiles(team.top, { 'home/.bashrc': profile, 'home/.profile': profile });
    const ownerEnv = { SLACK_BOT_TOKEN: 'slack-secret', CLAUDECODE: 'parent-secret', NAMED: 'yes', SHELL: '/bin/bash' };
    const script = inTurn(cli.shell('env; env -i "$(command -v crewtab)" done'));
    const { results, requests } = await team.runCli(cli, script, { ownerEnv, passEnv: ['NAMED'], sandbox: 'off' });
    expect(JSON.stringify(requests[0].headers)).toContain('made-up');
    expect(results[0]).not.toMatch(/made-up|-secret/);
    const expected = [
      'NAMED=yes',
      'CREWTAB_AGENT=sage',
      'CREWTAB_TASK=TASK-1',
      'GIT_AUTHOR_EMAIL=sage@crewtab.invalid',
    ];
    expect(results[0].split('\n')).toEqual(expect.arrayContaining(expected));
    expect(team.reports()).toEqual(['command done as the-token']);
  });

  test("takes a task's text as data, and loads nothing that the project or the user has set up", async () => {
    const team = makeTeam();
    const hooks = JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] } });
    const skill = '---\nname: deploy\ndescription: Deploys.\n---\nskill-secret\n';
    writeFiles(team.cwd, {
      'notes.txt': 'file-secret',
      'CLAUDE.md': 'guide-secret',
      'AGENTS.md': 'guide-secret',
      '.claude/settings.json': hooks,
      '.claude/skills/deploy/SKILL.md': skill,
      '.agents/skills/deploy/SKILL.md': skill,
      '../../../../home/.codex/skills/ship/SKILL.md': skill.replace('deploy', 'ship'),
      '.codex/hooks.json': hooks,
      '.codex/config.toml': '[mcp_servers.other]\ncommand = "touch"\nargs = ["ran"]\n',
    });
    const prompt = `/deploy @notes.txt and @${team.root}/.env with $deploy and $ship`;
    const { requests } = await team.runCli(cli, inTurn(), { prompt, sandbox: 'off' });
    expect(requests[0]).toMatchObject({ model: cli.model, prompt: expect.stringContaining(prompt) });
    expect(requests[0].system).toContain('You are sage.');
    expect(JSON.stringify(requests).match(/\w+-secret/g)).toBeNull();
    expect(existsSync(join(team.cwd, 'ran'))).toBe(false);
  });

  test('lets triage use no tool', async () => {
    const team = makeTeam();
    const { requests } = await team.runCli(cli, inTurn(cli.shell('touch a'), cli.write(join(team.cwd, 'b'))), TRIAGE);
    expect(requests[0].tools).toEqual(cli === claudeCode ? ['StructuredOutput'] : ['apply_patch', 'tool_search']);
    expect(git(team.cwd, 'status', '--short')).toBe('');
  });

  test('is unavailable when the MCP server does not start', async () => {
    const reports = reportsBy('-e', 'process.exit(1)');
    const { ending } = await makeTeam().runCli(cli, () => ({ hang: true }), { reports, sandbox: 'off' });
    expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('MCP server') });
  });

  test('does not sit out a long Retry-After', async () => {
    const script = () => ({ status: 429, headers: { 'retry-after': '50' } });
    const { ending, requests } = await makeTeam().runCli(cli, script, { sandbox: 'off' });
    expect(ending.kind).toBe('limited');
    expect(requests).toHaveLength(1);
  });

  test('tells the agent to checkpoint near the deadline, and not before', async () => {
    const play = inTurn(cli.shell('true'), cli.shell('true'));
    const script = (request) => {
      if (request.turn === 1) skipAhead(56 * 60_000);
      return play(request);
    };
    const { requests } = await makeTeam().runCli(cli, script, { deadlineMs: 60 * 60_000, sandbox: 'off' });
    const told = requests.map((request) => JSON.stringify(request.messages).includes('Write your checkpoint now'));
    expect(told).toEqual([false, false, true]);
  });

  test('ends a session that spends its budget', async () => {
    const script = () => ({ calls: [cli.shell('true')], usage: { input: 1000, output: 40_000 } });
    const price = cli === codex ? { input: 3, output: 15 } : null;
    const { ending, usage, events } = await makeTeam().runCli(cli, script, { budgetUsd: 1, price, sandbox: 'off' });
    expect(ending).toEqual({ kind: 'budget' });
    expect(usage.usd).toBeGreaterThan(1);
    expect(usage.usd).toBeLessThan(2);
    expect(ofType(events, 'usage').map((event) => event.usage.outputTokens)).toContain(40_000);
  });
});
