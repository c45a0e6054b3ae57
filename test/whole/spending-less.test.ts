import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { status } from '../../src/commands/board/status.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { teamState } from '../../src/rules/state/team-state.ts';
import { planStarts } from '../../src/schedule/plan.ts';
import { noteWindows } from '../../src/store/local/usage-windows.ts';
import { openView } from '../../src/store/read/view.ts';
import { HOUR } from '../../src/task/time.ts';
import { claudeCode, codex, makeTeam as makeCall } from '../job/runners/harness.ts';
import { inProcess } from '../support/runtime.ts';
import { DILIGENT, makeTeam } from '../support/team.ts';

test('a task climbs the ladder after a session with no progress and after a rejection, and is reviewed at the top', async () => {
  const team = makeTeam({
    settings: { models: { work: ['small', 'middle', 'large', 'top'] }, review: { reviewer: 'riley' } },
    work: `[ "$CREWTAB_MODEL" = small ] && exit; echo "$CREWTAB_MODEL" > model.js; ${DILIGENT}`,
    review: `grep -q large model.js && crewtab approve "$CREWTAB_TASK" || crewtab reject "$CREWTAB_TASK" --reason No`,
    project: {},
  });
  await inProcess(team.root).run(add, { agent: 'sage', title: 'Work' });
  await team.runUntilIdle();
  const calls = readFileSync(join(team.out, 'calls'), 'utf8').match(/^(work|review) .*/gm);
  expect(calls.map((call) => call.replace(/ .* /, ' '))).toEqual([
    'work small',
    'work middle',
    'review top',
    'work large',
    'review top',
  ]);
  expect(await team.ok('stats')).toMatch(/begun on small +1 +unknown +0%/);
});

test('nothing starts while a usage window is past the limit, until it resets or the limit is raised', async () => {
  const team = makeTeam({ settings: { runner: 'claude-code' } });
  const { run } = inProcess(team.root);
  team.write({ 'queues/sage/TASK_QUEUE.md': '## TASK-1: Work\n' });
  const now = Date.now();
  const starts = async (at = now) => planStarts(teamState(await openView(team.root), at), ['sage']).length;
  const note = (minutes, percent) =>
    noteWindows(team.root, 'claude-code', [{ minutes, percent, resetsAt: now + HOUR }]);
  note(10_080, 79);
  expect(await starts()).toBe(1);
  note(300, 81);
  expect([await starts(), await starts(now + HOUR + 1000)]).toEqual([0, 1]);
  expect((await run(status)).usageWindows).toMatchObject([
    { window: '5-hour', percent: 81, limitPercent: 80 },
    { window: '7-day', percent: 79 },
  ]);
  expect(await team.ok('status')).toContain('claude-code, 5-hour window: 81% used (limit 80%)');
  team.write({ 'crewtab.yaml': team.read('crewtab.yaml').replace('limits:\n', 'limits:\n  subscription: 90%\n') });
  expect(await starts()).toBe(1);
});

const RESET = Math.floor(Date.now() / 1000) + 7200;
const unified = (percent: number) => ({
  'anthropic-ratelimit-unified-status': 'allowed',
  'anthropic-ratelimit-unified-reset': String(RESET),
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  'anthropic-ratelimit-unified-5h-utilization': String(percent / 100),
  'anthropic-ratelimit-unified-5h-reset': String(RESET),
  'anthropic-ratelimit-unified-7d-utilization': '0.3',
  'anthropic-ratelimit-unified-7d-reset': String(RESET),
});
const ofCodex = (percent: number) => ({
  'x-codex-primary-used-percent': String(percent),
  'x-codex-primary-window-minutes': '300',
  'x-codex-primary-reset-at': String(RESET),
  'x-codex-secondary-used-percent': '30',
  'x-codex-secondary-window-minutes': '10080',
  'x-codex-secondary-reset-at': String(RESET),
});

test.each([
  { cli: claudeCode, headers: unified, auth: 'login' },
  { cli: codex, headers: ofCodex, auth: 'api-key' },
])('$cli.runner reports its usage windows as they fill', async ({ cli, headers, auth }) => {
  const team = makeCall();
  const script = ({ turn }) =>
    turn === 0 ? { calls: [cli.shell('true')], headers: headers(70) } : { text: 'Finished.', headers: headers(83) };
  await team.runCli(cli, script, { auth, ownerEnv: { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' } });
  expect(team.events.findLast(({ type }) => type === 'windows')?.windows).toEqual([
    { minutes: 300, percent: 83, resetsAt: RESET * 1000 },
    { minutes: 10_080, percent: 30, resetsAt: RESET * 1000 },
  ]);
});
