import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, TOOLS_BIN } from '../support/scratch.ts';
import { scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { startSlackEmulator } from '../support/slack-emulator.ts';
import { makeMachine } from './machine.ts';

const SETTINGS = 'agents: [sage, kai]\nrunner: { command: [sh] }\n';

async function makePatient(settings = SETTINGS) {
  const machine = makeMachine();
  machine.write({ 'crewtab.yaml': settings, 'agents/sage.md': 'Write.\n', 'agents/kai.md': 'Watch.\n' });
  await machine.json(['init']);
  const doctor = async (env = {}) => {
    const { code, findings } = await machine.json(['doctor'], env);
    const of = (level) => findings.filter((finding) => finding.level === level);
    for (const { mend } of of('fault')) expect(mend).toBeTruthy();
    const [ok, notes, faults] = ['ok', 'note', 'fault'].map((level) => of(level).map(({ detail }) => detail));
    return { code, ok: ok.join('\n'), notes: notes.join('\n'), faults };
  };
  return { ...machine, doctor };
}

const like = (...parts) => parts.map((part) => expect.stringContaining(part));

test("crontab changes only the team's block, and uninstalls even with broken settings", async () => {
  const { run, json, read, write } = await makePatient();
  const own = 'MAILTO=me\n1 2 * * * backup\n';
  write({ crontab: own });
  const printed = (await run(['crontab'])).stdout;
  expect(read('crontab')).toBe(own);
  expect((await run(['crontab', '--install'])).stdout).toContain('15,45 * * * *  kai');
  expect(read('crontab')).toBe(own + printed);
  expect(await json(['crontab', '--install'])).toMatchObject({ changed: false });
  expect((await run(['crontab', '--install', '--uninstall'])).code).toBe(2);
  write({ 'crewtab.yaml': 'agents: [' });
  expect(await json(['crontab', '--uninstall'])).toMatchObject({ changed: true });
  expect(read('crontab')).toBe(own);
});

test('an install that cannot be shared is a note, until its inputs are named', async () => {
  const settings = (more) => `${SETTINGS}projects: { site: { path: site, runs_on: big, setup: [npm ci]${more} } }\n`;
  const { home, doctor, write } = await makePatient();
  write({ 'crewtab.yaml': settings(''), 'site/package.json': '{\n"scripts": {\n"postinstall": "make"\n}\n}\n' });
  const site = join(home, 'site');
  git(site, 'init', '-b', 'main');
  git(site, 'add', '.');
  git(site, 'commit', '-m', 'Start');
  expect((await doctor()).notes).toContain('installs afresh');
  write({ 'crewtab.yaml': settings(', setup_inputs: [Makefile]') });
  expect((await doctor()).notes).toMatch(/^site has no checks.*\nThe team is not in your crontab/);
});

test('what is optional is a note, and each fault is named with its mend', async () => {
  const { home, doctor, run, read, write } = await makePatient();
  expect(await doctor()).toMatchObject({ code: 0, faults: [], notes: expect.stringMatching(/crontab.*Slack/s) });
  await run(['crontab', '--install']);
  expect(await doctor()).toMatchObject({ code: 0, ok: expect.stringContaining('every 30m') });

  write({
    '.env': 'SOME_TOKEN=a-made-up-secret-value\n',
    'crewtab.yaml': `${SETTINGS}heartbeat: { every: 1h }\nprojects: { site: { path: nowhere } }\n`,
    'queues/kai/TASK_QUEUE.md': '## TASK-1: Odd\n\n- **Status**: maybe\n',
    crontab: read('crontab').replaceAll(`CREWTAB_NODE=${process.execPath}`, 'CREWTAB_NODE=/old/node'),
    '.crewtab/run/crontab-installed.json': '1000',
    '.crewtab/cron.log': `a-made-up-secret-value\n${new Date().toISOString()} crewtab heartbeat kai failed with exit code 1\n`,
  });
  git(home, 'add', '--force', '.env');
  const { code, faults } = await doctor();
  expect(code).toBe(1);
  expect(faults).toEqual(
    like(
      '.env is tracked',
      'TASK_QUEUE.md:3',
      'no folder',
      'not match',
      '/old/node',
      'overdue',
      'heartbeat kai failed',
    ),
  );
  expect(faults.join()).not.toContain('a-made-up-secret-value');

  write({ 'crewtab.yaml': 'agents: [sage]\nrunnr: codex\n' });
  expect((await doctor()).faults).toEqual(like('.env is tracked', 'crewtab.yaml:2'));
});

test('runners and Slack are checked as cron will meet them, not as this shell does', async () => {
  const [slack, api] = await Promise.all([startSlackEmulator(), scriptedMessagesApi(() => ({ text: 'Unasked' }))]);
  const { env, doctor, run, write } = await makePatient(
    `agents: [sage]\nauth: api-key\nsandbox: "off"\nslack: { channel: "#team", api_url: "${slack.url}" }\n`,
  );
  const secrets = { ...api.env, SLACK_BOT_TOKEN: slack.token };
  const shell = { ...secrets, PATH: `${env.PATH}:${TOOLS_BIN}` };
  await run(['crontab', '--install'], { PATH: `${join(env.HOME, 'bin')}:/bin` });
  const stranded = await doctor(shell);
  expect(stranded.faults).toEqual(like('claude is not on PATH', 'SLACK_BOT_TOKEN is set only in this shell'));
  expect(stranded.notes).toContain('ANTHROPIC_API_KEY is set only in this shell');

  write({
    'bin/claude': `#!/bin/sh\nexec '${TOOLS_BIN}/claude' "$@"\n`,
    '.env': Object.entries(secrets)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  });
  expect(await doctor()).toMatchObject({ code: 0, ok: expect.stringMatching(/has an API key.*can post in #team/s) });
  expect(api.requests).toEqual([]);
});
