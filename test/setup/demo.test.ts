import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFolder } from '../../src/os/files.ts';
import { git, TOOLS_BIN, until } from '../support/scratch.ts';
import { scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { BIN } from '../support/team.ts';
import { makeMachine } from './machine.ts';

test("the demo plays its whole story, whatever the caller's environment and git settings", async () => {
  const { json, write } = makeMachine();
  write({ '.gitconfig': '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n' });
  const demo = await json(['demo'], { CREWTAB_TOKEN: 'stale', CREWTAB_MODE: 'work', SLACK_BOT_TOKEN: 'xoxb-made-up' });
  expect(
    demo.claims.filter(({ holds }) => !holds),
    demo.stderr,
  ).toEqual([]);
  expect([demo.code, demo.claims.length]).toEqual([0, 7]);
  expect(demo.stderr).toMatch(/agents are scripts.*TASK-34: returned.*UNBLOCK: kai TASK-12.*Sustainability/s);
  expect(demo.stderr).not.toContain('\u001b');
  expect(git(demo.project, 'show', 'main:src/address.js')).toContain('NFD');
  expect(git(demo.team, 'status', '--porcelain')).toBe('');
}, 180_000);

test('Ctrl-C leaves no process behind', async () => {
  const { home, env } = makeMachine();
  const demo = spawn(process.execPath, [BIN, 'demo'], { env, detached: true, stdio: 'ignore' });
  const running = () =>
    execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' }).includes(`${home}/crewtab-demo-`);
  const sessions = () => listFolder(home).flatMap((name) => listFolder(join(home, name, 'team/.crewtab/run/sessions')));
  await until(() => sessions().some((id) => id.includes('TASK-34')) && running());
  process.kill(-demo.pid, 'SIGINT');
  expect(await once(demo, 'exit')).toEqual([1, null]);
  expect(running()).toBe(false);
});

test('with Claude Code it says that it will spend, and fails when the story does not complete', async () => {
  const block = { name: 'mcp__crewtab__block', input: { reason: 'Scripted to give up' } };
  const api = await scriptedMessagesApi(({ tools, turn, system }) => {
    if (turn > 0) return { text: 'Finished.' };
    if (tools.includes('StructuredOutput')) return { calls: [{ name: 'StructuredOutput', input: { actions: [] } }] };
    return { calls: [{ ...block, input: { ...block.input, id: /one task, (TASK-\d+)/.exec(system)[1] } }] };
  });
  const { json, env } = makeMachine();
  const shell = { ...api.env, PATH: `${env.PATH}:${TOOLS_BIN}` };
  const demo = await json(['demo', '--runner', 'claude-code', '--auth', 'api-key'], shell);
  expect(demo).toMatchObject({ code: 1, ok: false });
  expect(demo.stderr).toMatch(/this will spend.*TASK-33: blocked.*TASK-34: blocked/s);
  expect([...new Set(api.requests.map(({ model }) => /haiku|sonnet/.exec(model)?.[0]))]).toEqual(['haiku', 'sonnet']);
});
