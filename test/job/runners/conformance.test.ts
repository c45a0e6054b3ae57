// Every runner gives the same account of the same situation. The CLIs are the real ones; only their API is scripted.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import {
  type Cli,
  claudeCode,
  codex,
  gemini,
  makeRole,
  makeTeam,
  opencode,
  report,
  skipAwake,
  TRIAGE,
} from './harness.ts';

const RESETS_AT = (Math.floor(Date.now() / 1000) + 7200) * 1000;
const secondsLeft = () => Math.round((RESETS_AT - Date.now()) / 1000);
const ANSWER = { actions: [{ type: 'defer' }] };

function cliAgent(cli: Cli, usageLimit: () => object) {
  const play = (script) => (team, changes?) => team.runCli(cli, script, changes);
  return {
    name: cli.runner,
    isAcp: cli === gemini || cli === opencode,
    succeed: (team) => play(inTurn(cli.shell('echo hello'), cli.write(join(team.cwd, 'a.md')), report('done')))(team),
    triage: play(({ turn }) => (turn === 0 ? cli.answer(ANSWER) : { text: 'Finished.' })),
    meet: (status: number) => play(() => ({ status })),
    meetUsageLimit: (team) =>
      play(() => ({ status: 429, ...usageLimit() }))(team, {
        auth: cli === claudeCode ? 'login' : 'api-key',
        ownerEnv: { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' },
      }),
    hang: (team, changes) => {
      return play(({ turn }) => {
        if (turn === 0) return { calls: [cli.shell('echo hello')] };
        writeFiles(team.cwd, { hung: '' });
        return { hang: true };
      })(team, changes);
    },
    shell: (command: string) => play(inTurn(cli.shell(command))),
  };
}

function script(body: string) {
  return (team, changes?) => {
    writeFiles(team.root, { 'agent.sh': `#!/bin/sh\n${body}\n` });
    return team.run({ runner: { command: ['./agent.sh'] }, ...changes });
  };
}

const AGENTS = [
  cliAgent(claudeCode, () => ({
    error: { type: 'rate_limit_error' },
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(RESETS_AT / 1000),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    },
  })),
  cliAgent(codex, () => ({
    error: { type: 'usage_limit_reached', resets_at: RESETS_AT / 1000 },
    headers: {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': String(RESETS_AT / 1000),
    },
  })),
  cliAgent(gemini, () => ({ error: { code: 429, message: `Please retry in ${secondsLeft()}s.` } })),
  cliAgent(opencode, () => ({ headers: { 'retry-after': String(secondsLeft()) } })),
  {
    name: 'command',
    succeed: script(`echo '{"type":"command","command":"echo hello"}'
      echo Written. > a.md; echo '{"type":"file","path":"a.md"}'
      echo '{"type":"usage","inputTokens":400,"outputTokens":80}'
      crewtab done; echo Finished.`),
    triage: script(`echo '${JSON.stringify(ANSWER)}'`),
    meet: (status: number) => script(status === 401 ? 'exit 77' : 'exit 75'),
    meetUsageLimit: script(`echo '{"type":"limited","resetsAt":${RESETS_AT / 1000}}'; exit 75`),
    hang: script('touch hung; exec sleep 600'),
    shell: script,
  },
];

function processes() {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  return lines.map((line) => ({ pid: Number.parseInt(line, 10), parent: Number(line.trim().split(/\s+/)[1]), line }));
}

/** A command that outlasts any test, ignores SIGTERM and can be told from every other process. */
function lingering(team) {
  const mark = `lingering-in-${team.top}`;
  const command = `node -e 'process.on("SIGTERM", () => {}); fs.writeFileSync("up", ""); setTimeout(() => {}, 9e4)' ${mark}`;
  return {
    command,
    started: () => until(() => existsSync(join(team.cwd, 'up'))),
    left: () => processes().filter(({ line }) => line.includes(mark)),
  };
}

describe.each(AGENTS)('$name', (agent) => {
  test('does the work, reports as its session, and accounts for commands, files and tokens', async () => {
    const team = makeTeam();
    const { ending, events, usage } = await agent.succeed(team);
    expect(ending).toEqual({ kind: 'exited' });
    expect(readFileSync(join(team.cwd, 'a.md'), 'utf8')).toBe('Written.\n');
    expect(team.reports()).toEqual([expect.stringMatching(/ done as the-token$/)]);
    expect(events.filter(({ type }) => ['command', 'file', 'text', 'denied'].includes(type))).toEqual([
      { type: 'command', command: 'echo hello' },
      { type: 'file', path: 'a.md' },
      { type: 'text', text: 'Finished.' },
    ]);
    const usd = agent.name === 'claude-code' ? expect.closeTo((400 * 3 + 80 * 15) / 1e6, 8) : null;
    expect(usage).toEqual({ inputTokens: 400, outputTokens: 80, usd });
    const transcript = readFileSync(join(team.call.dir, 'transcript.jsonl'), 'utf8').trimEnd().split('\n');
    expect(JSON.stringify(transcript.map((line) => JSON.parse(line)))).toContain('Finished.');
  });

  test('answers a triage', async () => {
    expect(await agent.triage(makeTeam(), TRIAGE)).toMatchObject({ ending: { kind: 'exited' }, answer: ANSWER });
  });

  test('never runs a tool that the role denies, and exits with no report', async () => {
    const team = makeTeam();
    const role = makeRole({ disallowedTools: ['Bash'] });
    const { ending, events, requests } = await agent.shell('touch ran')(team, { role });
    expect(existsSync(join(team.cwd, 'ran'))).toBe(false);
    if (agent.name === 'command') return expect(ending.reason).toContain('cannot enforce disallowedTools');
    expect([ending, team.reports()]).toEqual([{ kind: 'exited' }, []]);
    if (agent.isAcp) expect(requests[0].tools.join()).not.toMatch(/bash|shell/);
    else expect(events).toContainEqual(expect.objectContaining({ type: 'denied' }));
  });

  test.each([
    [401, 'unavailable'],
    [429, 'limited'],
    [529, 'limited'],
  ])('takes a %i as %s', async (status, kind) => {
    expect((await agent.meet(status)(makeTeam())).ending).toMatchObject({ kind });
  });

  test('says when a usage limit resets', async () => {
    // These are told how long to wait, and not until when.
    const resetsAt = agent.isAcp ? expect.closeTo(RESETS_AT, -5) : RESETS_AT;
    expect((await agent.meetUsageLimit(makeTeam())).ending).toMatchObject({ kind: 'limited', resetsAt });
  });

  test('is ended when it hangs', async () => {
    const team = makeTeam();
    const running = agent.hang(team, { stallMs: 30_000, deadlineMs: 120_000 });
    await until(() => existsSync(join(team.cwd, 'hung')));
    // With a short stall_time, its start-up would be the stall. Output that is still on its way would only slow this.
    await sleep(500);
    skipAwake(28_000);
    expect((await running).ending).toEqual({ kind: 'stalled' });
  });

  test('leaves no process when it is stopped, and still counts what it spent', async () => {
    const team = makeTeam();
    const child = lingering(team);
    const running = agent.shell(child.command)(team);
    await child.started();
    team.stop.abort();
    const { ending, usage } = await running;
    expect(ending).toEqual({ kind: 'stopped' });
    expect(child.left()).toEqual([]);
    // opencode counts a reply only when its calls have ended.
    expect(usage.outputTokens).toBe(['command', 'opencode'].includes(agent.name) ? null : 20);
  });

  test('fails when it is killed, and leaves no process and no file of its sandbox', async () => {
    const team = makeTeam();
    const child = lingering(team);
    const running = agent.shell(child.command)(team);
    await child.started();
    const all = processes();
    let leader = child.left()[0];
    while (leader.parent !== process.pid) leader = all.find(({ pid }) => pid === leader.parent);
    process.kill(leader.pid, 'SIGKILL');
    expect((await running).ending).toEqual({ kind: 'failed', reason: expect.stringContaining('SIGKILL') });
    expect(git(team.cwd, 'status', '--short')).toBe('?? up');
    expect(child.left()).toEqual([]);
  });
});
