import { expect, test, vi } from 'vitest';
import { list } from '../../../src/commands/board/list.ts';
import { inbox } from '../../../src/commands/inbox/inbox.ts';
import { insights } from '../../../src/commands/memory/insights.ts';
import { poll } from '../../../src/commands/polls/poll.ts';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { resume } from '../../../src/commands/sessions/resume.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { heartbeat } from '../../../src/engine/commands/heartbeat.ts';
import { drive } from '../../support/in-process.ts';
import { inProcess } from '../../support/runtime.ts';
import { scratch } from '../../support/scratch.ts';
import { startSlackEmulator } from '../../support/slack-emulator.ts';
import { startSlackFront } from '../../support/slack-scripted.ts';
import { makeTeam } from '../../support/team.ts';
import { controlClock } from './clock.ts';
import { TRIAGE, WORK } from './model.ts';

const AGENTS = ['morgan', 'riley', 'pax', 'sage', 'quinn', 'kai'];

const TALLY = 'yes: 2 (pax, kai); no: 1 (sage); no answer: quinn';

const LOOP = [
  ['pax', 'TASK-101: Design the schema', 'TASK-102'],
  ['quinn', 'TASK-102: Load the old orders', 'TASK-103'],
  ['riley', 'TASK-103: Write the importer', 'TASK-101'],
];

async function hireTeam() {
  const clock = controlClock(scratch());
  clock.set('2025-03-24T07:00+01:00');
  const slack = await startSlackEmulator({ channels: ['crew-pax'] });
  const front = await startSlackFront(slack);
  const channels = { channel: '#team', agent_channels: { pax: '#crew-pax' } };
  const team = makeTeam({
    settings: {
      agents: AGENTS,
      timezone: 'Europe/Berlin',
      slack: { ...channels, api_url: front.url, allow: [slack.ownerId] },
    },
    triage: TRIAGE,
    work: WORK,
  });
  const { save } = drive(team);
  for (const [name, value] of Object.entries({ ...team.env, SLACK_BOT_TOKEN: slack.token })) vi.stubEnv(name, value);
  const { run } = inProcess(team.root, { bin: clock.bin });
  /** Each agent's heartbeat in turn, as cron gives them, and the sessions that follow. */
  async function round(time: string, agents = AGENTS) {
    clock.set(`2025-03-${time}`);
    for (const agent of agents) {
      await run(heartbeat, { agent });
      await team.quiet();
    }
  }
  const titled = async (title) => (await run(list, { all: true })).filter((task) => task.title.startsWith(title));
  return { team, slack, front, save, run, round, titled };
}

test('a week of a six-agent team', { timeout: 400_000 }, async () => {
  const { team, slack, front, save, run, round, titled } = await hireTeam();
  const posted = async (kind) => (await slack.messages()).filter((text) => text.startsWith(kind));

  // Monday: a daily task, and a directive from Slack that becomes two tasks, done in order.
  await run(add, { agent: 'kai', title: 'Check the links', repeat: 'daily at 09:00' });
  await round('24T09:00+01:00');
  await slack.say(`<@${slack.appId}> Launch the pricing page`);
  await round('24T09:30+01:00');
  const [[page], [news]] = [await titled('Build the pricing'), await titled('Announce')];
  expect(page).toMatchObject({ agent: 'pax', status: 'completed', criteria: ['Shows every plan'] });
  expect(news).toMatchObject({ agent: 'sage', status: 'completed', dependsOn: [page.id] });
  expect(await posted('UNBLOCK')).toEqual([`UNBLOCK: sage ${news.id} — pax ${page.id} completed`]);

  // Tuesday: a poll that quinn, who is paused, never answers. It closes at the last heartbeat before 16:00.
  await round('25T08:00+01:00', []);
  await run(pause, { agent: 'quinn' });
  await run(poll, {
    question: 'Move to pnpm?',
    option: ['yes', 'no'],
    ask: ['pax', 'sage', 'kai', 'quinn'],
    deadline: '8h',
  });
  await round('25T09:00+01:00');
  await round('25T15:45+01:00', ['sage']);
  expect(await run(inbox, { agent: 'owner' })).toEqual([]);
  await round('25T15:55+01:00', ['kai']);
  await run(resume, { agent: 'quinn' });

  // Wednesday: Slack is down all day, and the owner has typed three tasks that wait on each other.
  const before = await slack.messages();
  front.meddle = (response) => Boolean(response.writeHead(503).end());
  for (const [agent, heading, waitsOn] of LOOP) {
    const path = `queues/${agent}/TASK_QUEUE.md`;
    save(path, `${team.read(path)}\n## ${heading}\n\n- **Depends On**: ${waitsOn}\n`);
  }
  await slack.say('sage: Keep posts under 800 words');
  await round('26T09:00+01:00');
  await round('26T09:30+01:00', ['morgan']);
  const completions = team.subjects().flatMap((subject) => /^(TASK-10[123]): completed/.exec(subject)?.[1] ?? []);
  expect(completions).toEqual(['TASK-101', 'TASK-103', 'TASK-102']);
  expect((await titled('Design the schema'))[0].comments.map(({ text }) => text).join()).toContain(
    'schema can go first',
  );
  expect(await slack.messages()).toHaveLength(before.length + 1);

  // Thursday: Slack is back, and neither side has lost a message.
  front.meddle = null;
  await round('27T09:00+01:00');
  const unblocks = team.notices().filter((text) => text.startsWith('UNBLOCK'));
  expect(unblocks).toHaveLength(3);
  expect(await posted('UNBLOCK')).toEqual(unblocks);
  expect((await slack.thread(/TASK-101/, '#crew-pax')).replies.join('\n')).toContain('completed');
  expect(team.readOut('prompt-triage-sage')).toContain('Keep posts under 800 words');

  // Three agents' complaints are one insight, and one task. The fourth shares words with them, and stays apart.
  expect(await run(insights)).toMatchObject([
    { agents: ['pax', 'riley', 'quinn'], fix: 'Keep a seeded snapshot' },
    { agents: ['sage'], reportedAt: null },
  ]);
  expect(team.git('log', '-p', '--', 'queues/morgan/INBOX.md').match(/^\+.*Insight:/gm)).toHaveLength(1);
  expect(await titled('Keep a snapshot')).toMatchObject([{ agent: 'riley', status: 'completed' }]);

  // The rest of the week has only the daily task. Summer time begins on Sunday.
  const calls = team.calls().length;
  for (const time of ['28T09:00+01:00', '29T09:00+01:00', '30T09:00+02:00']) await round(time);
  expect(
    team
      .calls()
      .slice(calls)
      .map((call) => call.split(' ', 2).join(' ')),
  ).toEqual(Array(3).fill('work kai'));
  const checks = await titled('Check the links');
  const hours = ['24T08', '25T08', '26T08', '27T08', '28T08', '29T08', '30T07'];
  expect(checks.flatMap(({ startedAt }) => startedAt?.slice(8, 13) ?? []).sort()).toEqual(hours);
  expect(checks.filter(({ status }) => status !== 'completed')).toMatchObject([{ notBefore: '2025-03-31T07:00:00Z' }]);

  const [head, spent] = [team.git('rev-parse', 'HEAD'), team.calls().length];
  await round('30T21:00+02:00');
  expect([team.git('rev-parse', 'HEAD'), team.calls().length]).toEqual([head, spent]);
  const days = (await posted('SUMMARY')).map((text) => /\d\d(?= —)/.exec(text)[0]);
  expect(days).toEqual(['24', '25', '26', '27', '28', '29']);
  expect(await run(inbox, { agent: 'owner' })).toMatchObject([
    { at: expect.stringMatching(/^2025-03-25T14:55/), text: expect.stringContaining(TALLY) },
  ]);
  expect(await posted('POLL')).toEqual([]);
  expect(await posted('ESCALATION')).toEqual([]);
  expect(await posted('ALERT')).toEqual([expect.stringContaining('quinn is paused')]);
  expect(team.read('queues/pax/LEARNINGS.md')).toContain('2025-03-26 TASK-101: Prices are kept in cents');
  expect(team.git('status', '--porcelain')).toBe('');
});
