import { expect, test } from 'vitest';
import { statusPage } from '../../src/cli/views/status.ts';
import { status } from '../../src/commands/board/status.ts';
import { poll } from '../../src/commands/polls/poll.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { moment } from '../../src/dashboard/page/words.ts';
import { heartbeat } from '../../src/engine/commands/heartbeat.ts';
import { defer } from '../../src/engine/triage/defer.ts';
import { writeTable } from '../../src/format/table.ts';
import { readPolls } from '../../src/rules/messages/polls.ts';
import { spendingRow } from '../../src/schedule/spending.ts';
import { openView } from '../../src/store/read/view.ts';
import { mergeDueAt, PACES } from '../../src/store/records/pace.ts';
import { PAUSES } from '../../src/store/records/records.ts';
import { driveAt } from '../support/at.ts';
import { KAI } from '../support/in-process.ts';
import { inProcess } from '../support/runtime.ts';
import { makeTeam } from '../support/team.ts';

const [NOW, AHEAD] = ['2026-03-02T08:00:00Z', '2027-03-02T08:00:00Z'];
const SPENDING = { title: 'Spending', row: spendingRow };
const CALL = { ended: AHEAD, started: AHEAD, agent: 'kai', mode: 'work', task: 'TASK-2', outcome: 'failed' };
const COST = { inputTokens: 1, outputTokens: 1, usd: 50, countedUsd: 50 };

test('after a run with the clock a year ahead, no cap, pace, pause, retry or series waits for that year', async () => {
  const queue = [
    '## TASK-1: Daily\n- **Repeat**: daily\n',
    '## TASK-2: Retried\n- **Strikes**: 1\n- **Not Before**: 2027-03-02T08:01:00Z\n',
    '## TASK-3: Meant for next year\n- **Not Before**: 2027-03-02T08:01:00Z\n',
  ];
  const pause = { scope: 'runner', name: 'command', since: AHEAD, until: '2027-03-02T09:00:00Z', reason: 'A limit' };
  const team = makeTeam({
    project: { merge_every: '2h' },
    files: {
      [KAI]: queue.join('\n'),
      'records/spending/2027-03-02.md': writeTable(SPENDING, [{ ...CALL, ...COST }]),
      [PAUSES.path]: writeTable(PAUSES, [pause]),
      [PACES.path]: writeTable(PACES, [{ project: 'site', merged: AHEAD, failures: 0 }]),
    },
  });
  const { run, task, setClock } = driveAt(team, AHEAD);
  await run(start, { id: 'TASK-1' });
  await run(done, { id: 'TASK-1', summary: 'Did it', override: true });
  expect((await task('TASK-4')).notBefore).toBe('2027-03-03T08:00:00Z');

  setClock(NOW);
  await run(heartbeat, { agent: 'riley' });
  const waits = await Promise.all(['TASK-2', 'TASK-3', 'TASK-4'].map(async (id) => (await task(id)).notBefore));
  expect(waits).toEqual([null, '2027-03-02T08:01:00Z', '2026-03-03T08:00:00Z']);
  expect(await run(status)).toMatchObject({ spending: { countedUsd: 0 }, pauses: [{ until: '2026-03-02T09:00:00Z' }] });
  expect(mergeDueAt(await openView(team.root), 'site')).toBe(Date.parse('2026-03-02T10:00:01Z'));
  const commits = team.subjects().length;
  await run(heartbeat, { agent: 'riley' });
  expect(team.subjects()).toHaveLength(commits);

  setClock('2026-03-03T08:00Z');
  await run(start, { id: 'TASK-4' });
  await run(done, { id: 'TASK-4', summary: 'Again', override: true });
  expect((await task('TASK-5')).notBefore).toBe('2026-03-04T08:00:00Z');
});

test('a date in another year is shown with it', async () => {
  const team = makeTeam({ files: { [KAI]: '## TASK-1: Later\n- **Not Before**: 2099-06-15T12:00:00Z\n' } });
  const page = statusPage(await driveAt(team, NOW).run(status), Date.parse(NOW), { width: 120, height: 40 });
  expect(JSON.stringify(page)).toMatch(/waits until Jun 1\d 2099 /);
  expect(moment('2099-06-15T12:00:00Z')).toContain('2099');
  expect(moment(new Date().toISOString())).not.toContain(String(new Date().getFullYear()));
});

test('a row that could not be read back is not written', () => {
  expect(() => writeTable(SPENDING, [{ ...CALL, ...COST, inputTokens: 1e21 }])).toThrow('inputTokens cannot be read');
});

test('a poll and a deferral from that run do not wait for that year either', async () => {
  const triage = { ...CALL, ...COST, mode: 'triage', task: '', outcome: 'exited' };
  const team = makeTeam({
    files: {
      [KAI]: '## TASK-1: Deferred\n\n## TASK-2: Meant for next year\n- **Not Before**: 2027-03-02T09:00:00Z\n',
      'records/spending/2027-03-02.md': writeTable(SPENDING, [triage]),
    },
  });
  const { run, task, setClock } = driveAt(team, AHEAD);
  await run(poll, { question: 'Move?', ask: 'sage', deadline: '4h' });
  const kai = {
    ...inProcess(team.root, { now: () => Date.parse(AHEAD) }).runtime,
    actor: { kind: 'agent', name: 'kai', session: null },
  };
  await defer.run(kai, { id: 'TASK-1', minutes: 60 });
  setClock(NOW);
  await run(heartbeat, { agent: 'riley' });
  expect([(await task('TASK-1')).notBefore, (await task('TASK-2')).notBefore]).toEqual([null, '2027-03-02T09:00:00Z']);
  expect(readPolls(await openView(team.root))).toMatchObject([
    { deadline: expect.stringMatching(/^2026-03-02T12:00/) },
  ]);
});
