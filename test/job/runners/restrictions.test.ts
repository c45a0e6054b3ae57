// What a role keeps an agent from, shown with the real CLIs.

import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksSandbox } from '../../support/needs.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { CLIS, claudeCode, codex, makeRole, makeTeam, ofType, read, report } from './harness.ts';

describe.each(CLIS)('$runner', (cli) => {
  test('keeps edits within paths, and counts calls against a budget that never blocks reporting', async () => {
    const team = makeTeam();
    const files = ['docs/a.md', 'src/a.ts', '../../../queues/a.md', 'docs/b.md'];
    const script = inTurn(...files.map((path) => cli.write(join(team.cwd, path))), report('checkpoint'));
    const role = makeRole({ paths: ['docs/**'], tool_budget: 2 });
    const { events, requests, results } = await team.runCli(cli, script, { role, sandbox: 'off' });
    expect(files.filter((path) => existsSync(join(team.cwd, path)))).toEqual(['docs/a.md']);
    expect(requests[0].system).toContain('a budget of 2 tool calls');
    expect(JSON.stringify(requests[1].messages)).toContain('Tool call 1 of 2.');
    expect(results[1]).toContain('outside what this role may change: docs/**');
    expect(results[3]).toContain('All 2 tool calls are used');
    expect(ofType(events, 'denied')).toHaveLength(3);
    expect(ofType(events, 'file')).toEqual([{ type: 'file', path: 'docs/a.md' }]);
    expect(team.reports()).toEqual(['tool checkpoint as the-token']);
  });

  test("refuses every tool but crewtab's when the hook breaks", async () => {
    const team = makeTeam();
    const play = inTurn(cli.shell('touch first'), report('checkpoint'), cli.shell('touch second'));
    const hook = join(team.call.dir, 'given/hook.cjs');
    const script = (request) => {
      if (request.turn === 0)
        writeFiles(team.call.dir, { 'given/hook.cjs': read(hook).replace('hook.sock', 'wrong.sock') });
      if (request.turn === 2) rmSync(hook);
      return play(request);
    };
    const { results } = await team.runCli(cli, script, { sandbox: 'off' });
    expect(results[0]).toContain('crewtab could not check this call');
    expect(git(team.cwd, 'status', '--short')).toBe('');
    expect(team.reports()).toEqual(['tool checkpoint as the-token']);
  });

  test('edits in a team that is reached through a link', async () => {
    const team = makeTeam();
    symlinkSync(team.root, join(team.top, 'link'));
    const changes = { root: join(team.top, 'link'), cwd: team.cwd.replace('/team/', '/link/'), sandbox: 'off' };
    const { events } = await team.runCli(cli, inTurn(cli.write(join(team.cwd, 'a.md'))), changes);
    expect(ofType(events, 'file')).toEqual([{ type: 'file', path: 'a.md' }]);
  });
});

describe('claude-code', () => {
  const { shell, write } = claudeCode;

  test("offers only the role's tools, and holds them to its patterns and turns", async () => {
    const team = makeTeam();
    const role = makeRole({
      tools: ['Write(./docs/**)', 'Bash(touch allowed:*)', 'WebSearch', 'mcp__docs__search'],
      disallowedTools: ['WebSearch', 'Write(./docs/legal/**)'],
      maxTurns: 5,
    });
    const writes = ['docs/a.md', 'docs/legal/a.md', 'a.md'].map((path) => write(join(team.cwd, path)));
    const script = inTurn(...writes, shell('touch allowed'), shell('mkfifo other'), shell('touch allowed late'));
    const { requests, ending, events } = await team.runCli(claudeCode, script, { role });
    expect(requests[0].tools).toEqual(['Bash', 'Write', 'mcp__crewtab__checkpoint', 'mcp__crewtab__done']);
    expect(git(team.cwd, 'status', '--short', '-uall')).toBe('?? allowed\n?? docs/a.md');
    expect(ofType(events, 'denied').map((event) => event.name)).toEqual(['Write', 'Write', 'Bash']);
    expect(ofType(events, 'warning')[0].text).toContain('mcp__docs__search');
    expect(ending).toEqual({ kind: 'failed', reason: expect.stringContaining('turns') });
  });

  test("lets a role with no shell and no sandbox read the team's files, but not its secrets or the rest of the disk", async () => {
    const team = makeTeam('team (1) [x] *');
    symlinkSync(join(team.root, '.env'), join(team.cwd, 'link'));
    writeFiles(team.top, { 'home/diary': 'home-secret' });
    const files = ['../../../queues/sage/TASK_QUEUE.md', '../../../.env', 'link', '../../../../home/diary'];
    const reads = files.map((path) => ({ name: 'Read', input: { file_path: join(team.cwd, path) } }));
    const grep = { name: 'Grep', input: { pattern: 'secret|The queue', path: team.root, output_mode: 'content' } };
    const role = makeRole({ tools: ['Read', 'Grep'] });
    const { results } = await team.runCli(claudeCode, inTurn(...reads, grep), { role, sandbox: 'off' });
    expect([results[0], results[4]]).toEqual([
      expect.stringContaining('The queue.'),
      expect.stringContaining('The queue.'),
    ]);
    expect(results.join()).not.toContain('-secret');
  });

  test.skipIf(lacksSandbox())("keeps the role's denied paths from its shell too", async () => {
    const team = makeTeam();
    writeFiles(team.cwd, { 'secrets/key': 'kept-secret', 'app/.env': 'env-secret', 'legal/terms': 'Terms' });
    writeFiles(team.cwd, { 'try.sh': 'cat secrets/key app/.env legal/terms; echo changed > legal/terms' });
    const role = makeRole({ disallowedTools: ['Read(./secrets/**)', 'Read(.env)', 'Edit(./legal/**)'] });
    const { results } = await team.runCli(claudeCode, inTurn(shell('sh try.sh')), { role });
    expect(results[0]).toContain('Terms');
    expect(results[0]).not.toContain('-secret');
    expect(read(team.cwd, 'legal/terms')).toBe('Terms');
  });

  test('signs in with the login and not an inherited key, and keeps the token from the shell', async () => {
    const ownerEnv = { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' };
    const changes = { auth: 'login', ownerEnv, passEnv: ['ANTHROPIC_API_KEY'], sandbox: 'off' };
    const { requests, results } = await makeTeam().runCli(claudeCode, inTurn(shell('env')), changes);
    expect(requests[0].headers.authorization).toBe('Bearer made-up-token');
    expect(requests[0].headers['x-api-key']).toBeUndefined();
    expect(results[0]).toContain('CREWTAB_MODE=work');
    expect(results[0]).not.toContain('made-up');
  });

  test('is unavailable when it is not signed in', async () => {
    const { ending, requests } = await makeTeam().runCli(claudeCode, inTurn(), { auth: 'login' });
    expect({ ending, requests }).toMatchObject({ ending: { kind: 'unavailable' }, requests: [] });
  });
});

describe('codex', () => {
  test('holds a model that calls its tools from code to the same rules', async () => {
    const team = makeTeam();
    const code = [
      `text(await tools.exec_command({ cmd: 'touch first' }))`,
      `text(await tools.exec_command({ cmd: 'touch second' }))`,
      'text(await tools.mcp__crewtab__done({}))',
    ];
    const script = inTurn(...code.map((input) => ({ name: 'exec', input })));
    const changes = { model: 'gpt-6-sol', role: makeRole({ tool_budget: 1 }), sandbox: 'off' };
    const { results, events } = await team.runCli(codex, script, changes);
    expect(results[1]).toContain('All 1 tool calls are used');
    expect(ofType(events, 'command')).toEqual([{ type: 'command', command: 'touch first' }]);
    expect(git(team.cwd, 'status', '--short')).toBe('?? first');
    expect(team.reports()).toEqual(['tool done as the-token']);
  });

  test.skipIf(lacksSandbox())('will not start in a folder that it cannot protect', async () => {
    const { ending } = await makeTeam('team [x]').runCli(codex, inTurn());
    expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('Rename it') });
  });

  test('gets instructions that are too long for an argument', async () => {
    const system = `${'Remember "this". '.repeat(10_000)}The end.`;
    const { requests } = await makeTeam().runCli(codex, inTurn(), { system, sandbox: 'off' });
    expect(requests[0].prompt).toContain(system);
  });
});
