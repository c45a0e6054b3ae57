import { spawn } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { draw, screenOf } from '../../../src/cli/screen.ts';
import { fitted, widthOf } from '../../../src/cli/terminal.ts';
import { statusPage } from '../../../src/cli/views/status.ts';
import { status } from '../../../src/commands/board/status.ts';
import { briefStatus } from '../../../src/mcp/results.ts';
import { writeNote } from '../../../src/store/local/notes.ts';
import { openSession } from '../../../src/store/local/sessions.ts';
import { drive } from '../../support/in-process.ts';
import { until } from '../../support/scratch.ts';
import { BIN, makeTeam } from '../../support/team.ts';

const SESSION = {
  mode: 'work',
  agent: 'kai',
  task: 'TASK-1',
  project: null,
  engine: { runner: 'claude-code', model: 'opus' },
  startedAt: '2026-01-05T10:00:00Z',
  budgetUsd: 1,
  attempt: 1,
  resumed: false,
};

test('status tells of a dead cron, a dead session, a late sync and broken settings, each with what to type', async () => {
  const team = makeTeam();
  const owner = drive(team);
  const actions = async () => (await owner.run(status)).needsYou.map(({ action }) => action);
  expect(await actions()).toEqual([]);
  await owner.add('kai', 'Mend it');
  expect(await actions()).toEqual([expect.stringContaining('crewtab crontab --install')]);

  writeNote(team.root, 'heartbeats/sage', new Date().toISOString());
  const { lock } = openSession(team.root, SESSION);
  expect(await actions()).toEqual([]);
  const settings = team.read('crewtab.yaml');
  team.write({ 'crewtab.yaml': `${settings}limts: 3\n` });
  const broken = await team.run('status', '--json');
  expect(broken.code).toBe(1);
  expect(JSON.parse(broken.stdout)).toMatchObject({
    needsYou: [{ text: expect.stringMatching(/crewtab\.yaml:\d+.*limts/), action: 'crewtab lint' }],
    agents: [{ name: 'kai', session: { task: 'TASK-1' } }],
  });
  team.write({ 'crewtab.yaml': settings });

  lock.release();
  writeNote(team.root, 'heartbeats/sage', '2026-01-05T10:00:00Z');
  writeNote(team.root, 'sync', { since: '2026-01-05T10:00:00Z', cause: 'No route' });
  expect(await actions()).toEqual(['crewtab doctor', 'crewtab heartbeat kai', 'crewtab sync']);
  expect((await owner.run(status)).agents.map(({ session }) => session)).toEqual([null, null, null, null]);
});

test('a busy team fits one screen, and only crewtab brings colour', async () => {
  const block = (n) =>
    `## TASK-${n}: T\n\n- **Status**: blocked\n- **Blocked Reason**: \x1b[2J${'日本語 👩‍👩‍👧 '.repeat(30)}\n\n`;
  const team = makeTeam({
    files: { 'queues/sage/TASK_QUEUE.md': Array.from({ length: 40 }, (_, n) => block(n + 1)).join('') },
  });
  const picture = await drive(team).run(status);
  picture.agents.push(...Array.from({ length: 26 }, (_, n) => ({ ...picture.agents[0], name: `agent-${n}` })));
  const page = (screen) => draw(statusPage(picture, Date.now(), screen), screen);
  for (const width of [80, 50, 21]) {
    const lines = page({ width, height: 24, colour: false }).split('\n');
    expect(lines[0]).toBe('Needs you (41)');
    expect(lines.length).toBeLessThan(24);
    expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
    expect(lines.join('\n')).toMatch(/crewtab unblock.*…and \d+ more.*morgan.*Last 24 hours/s);
  }
  const terminal = { isTTY: true, columns: 80, rows: 24 };
  vi.stubEnv('TERM', 'xterm');
  vi.stubEnv('NO_COLOR', '');
  expect(page(screenOf(terminal))).toContain('\x1b[1mNeeds you');
  expect(page(screenOf(terminal))).not.toContain('\x1b[2J');
  expect(page(screenOf({}))).not.toContain('\x1b');
  vi.stubEnv('NO_COLOR', '1');
  expect(page(screenOf(terminal))).not.toContain('\x1b');
});

test('wide characters take two columns, and a cut never splits one', () => {
  expect(['日本', '한', '👩‍👩‍👧', '🇯🇵', '❤️', 'e\u0301', 'ｱ'].map(widthOf)).toEqual([4, 2, 2, 2, 2, 1, 1]);
  expect([fitted('日本語', 4), fitted('👩‍👩‍👧ab', 3), fitted('日本', 4)]).toEqual(['日…', '👩‍👩‍👧…', '日本']);
});

test('status --watch follows a hand edit, outlives broken settings and ends on an interrupt', async () => {
  const team = makeTeam();
  const settings = team.read('crewtab.yaml');
  team.write({ 'crewtab.yaml': 'agents: [' });
  const child = spawn(process.execPath, [BIN, 'status', '--watch'], { cwd: team.root, env: team.env });
  let printed = '';
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await until(() => printed.includes('crewtab.yaml:1'));
  team.write({ 'queues/kai/TASK_QUEUE.md': '## TASK-7: Typed by hand\n', 'crewtab.yaml': settings });
  await until(() => printed.includes('next: TASK-7'));
  child.kill('SIGINT');
  await until(() => child.exitCode !== null);
  expect(child.exitCode).toBe(0);
  expect(printed).not.toContain('\x1b');
});

test('status does not say that nothing was spent when the record of spending cannot be read', async () => {
  const team = makeTeam();
  const { run } = drive(team);
  const day = new Date().toISOString().slice(0, 10);
  team.write({ [`records/spending/${day}.md`]: '| ended | usd |\n| --- | --- |\n| last night | 9 |\n' });
  const picture = await run(status);
  const screen = { width: 200, height: 24, colour: false };
  expect(draw(statusPage(picture, Date.now(), screen), screen)).toMatch(/records\/spending.*Last 24 hours: unknown/s);
  expect(briefStatus(picture)).not.toContain('$0.00');
});

test('status says what the caps count, where that is more than is known to be spent', async () => {
  const spending = { usd: 0.25, countedUsd: 10.2, limitUsd: 50, calls: 5, unknownCalls: 0 };
  const picture = { ...(await drive(makeTeam()).run(status)), spending };
  const screen = { width: 200, height: 24, colour: false };
  expect(draw(statusPage(picture, Date.now(), screen), screen)).toContain('$0.25, counted as $10.20 of $50.00');
});
