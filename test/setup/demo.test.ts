import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { expect, test } from 'vitest';
import { listFolder } from '../../src/os/files.ts';
import { lacksSandbox } from '../support/needs.ts';
import { git, PACKAGE_ROOT, TOOLS_BIN, until } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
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
  expect([demo.code, demo.claims.length]).toEqual([0, 8]);
  expect(demo.stderr).toMatch(
    /agents are scripts.*STEP-3.*\$ crewtab approve.*TASK-2: returned.*UNBLOCK: kai TASK-4.*\$ crewtab report.*tests\.log/s,
  );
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
  await until(() => sessions().some((id) => id.includes('TASK-2')) && running());
  process.kill(-demo.pid, 'SIGINT');
  expect(await once(demo, 'exit')).toEqual([1, null]);
  expect(running()).toBe(false);
});

const idIn = (prompt) => /(TASK-\d+) \(priority/.exec(prompt)?.[1];

test('with Claude Code it says that it will spend, and fails when the story does not complete', async () => {
  const block = { name: 'mcp__crewtab__block', input: { reason: 'Scripted to give up' } };
  const api = await scriptedMessagesApi(({ tools, turn, prompt }) => {
    if (turn > 0) return { text: 'Finished.' };
    if (tools.includes('StructuredOutput')) return { calls: [{ name: 'StructuredOutput', input: { actions: [] } }] };
    return { calls: [{ ...block, input: { ...block.input, id: idIn(prompt) } }] };
  });
  const { json, env } = makeMachine();
  const shell = { ...api.env, PATH: `${env.PATH}:${TOOLS_BIN}` };
  const demo = await json(['demo', '--runner', 'claude-code', '--auth', 'api-key'], shell);
  expect(demo).toMatchObject({ code: 1, ok: false });
  expect(demo.stderr).toMatch(/this will spend.*TASK-1: blocked/s);
  expect(api.requests[0].model).toContain('sonnet');
});

test.skipIf(lacksSandbox())(
  'the real Claude Code plays the whole story, on what its prompts tell it',
  async () => {
    const source = (path) => readFileSync(join(PACKAGE_ROOT, 'demo', path), 'utf8');
    const writes = (id, take) =>
      readdirSync(join(PACKAGE_ROOT, 'demo/edits', id, take), { recursive: true })
        .filter((path) => extname(path) !== '')
        .map((path) => ({ name: 'Write', input: { file_path: path, content: source(`edits/${id}/${take}/${path}`) } }));
    const tests = { name: 'Bash', input: { command: 'node --test' } };
    const api = await scriptedMessagesApi((request) => {
      const { system, prompt, tools } = request;
      const id = idIn(prompt);
      const call = (name, input) => ({ name: `mcp__crewtab__${name}`, input: { id, ...input } });
      const steps = () => {
        if (tools.includes('StructuredOutput')) return [{ name: 'StructuredOutput', input: { actions: [] } }];
        if (system.includes('to plan one goal')) return [call('propose', { plan: source('plan.md') })];
        if (system.includes('to judge one goal')) return [call('done', { summary: 'It is all there' })];
        if (system.includes('You are reviewing')) {
          const items = /for each of: (.*?)\. /.exec(prompt)?.[1].split('; ') ?? [];
          return [call('approve', { checklist: items.map((item) => `${item}: read, and sound`) })];
        }
        if (prompt.includes('Verify failed: node --test e2e/address.test.js'))
          return [...writes(id, '2'), tests, call('done', { summary: 'Accents are taken off' })];
        return [...writes(id, '1'), call('done', { summary: 'All tests passed' })];
      };
      return inTurn(...steps())(request);
    });
    const { json, env } = makeMachine();
    const shell = { ...api.env, PATH: `${env.PATH}:${TOOLS_BIN}` };
    const demo = await json(['demo', '--runner', 'claude-code', '--auth', 'api-key'], shell);
    expect(demo.ok, demo.stderr).toBe(true);
    expect(demo.stderr).not.toContain('no sandbox');

    const subjects = demo.story.map(({ subject }) => subject);
    const at = (start) => subjects.findIndex((subject) => subject.startsWith(start));
    const order = ['TASK-1: plan approved', 'TASK-3: in-progress', 'TASK-2: in-review', 'TASK-2: returned'];
    const places = [...order, 'TASK-2: completed', 'TASK-4: in-progress', 'TASK-1: completed'].map(at);
    expect(places).toEqual(places.filter((place) => place >= 0).sort((a, b) => a - b));
    expect(at('TASK-2: in-progress')).toBeLessThan(at('TASK-3: in-review'));
    expect(demo.stderr).toMatch(/UNBLOCK: kai TASK-4.*\$ crewtab report.*Shipped \(4\).*proves nothing/s);
    const last = (words) =>
      api.requests.findLast(({ system, prompt }) => system.includes(words) && idIn(prompt) === 'TASK-2');
    expect(last('for one task').prompt).toContain("/notes-from-the-caf'");
    expect(last('for one task').results.at(-2)).toMatch(/fail 0/);
    expect(last('You are reviewing').prompt).toContain('e2e/address.test.js: passes, and failed before');
    expect(git(demo.project, 'show', 'main:src/address.js')).toContain('NFD');
  },
  300_000,
);
