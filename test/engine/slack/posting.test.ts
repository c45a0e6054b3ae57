import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../../src/commands/files/sync.ts';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { done } from '../../../src/commands/tasks/done.ts';
import { start } from '../../../src/commands/tasks/start.ts';
import { deliveryFailure } from '../../../src/store/outbox/notices.ts';
import { DAY, HOUR, MINUTE } from '../../../src/task/time.ts';
import { git } from '../../support/scratch.ts';
import { slackTeam } from './scene.ts';

const blockers = async (slack) => (await slack.messages()).map((text) => /Blocker: (\w+)/.exec(text)?.[1]);

test("each task has a thread in its agent's channel, which outlives .crewtab, and a bad channel holds up no other", async () => {
  const { slack, team, run, beat } = await slackTeam({
    slack: { agent_channels: '#crew-{agent}' },
    channels: ['crew-sage'],
  });
  await run(add, { agent: 'kai', title: 'Deploy' });
  await team.ok('add', 'sage', 'Write <!channel>');
  rmSync(join(team.root, '.crewtab'), { recursive: true });
  await run(block, { id: 'TASK-2', reason: 'Key' });
  expect(await slack.messages('#crew-sage')).toEqual(['TASK-2: Write &lt;!channel&gt;']);
  expect((await slack.thread(/TASK-2/, '#crew-sage')).replies).toEqual([
    expect.stringMatching(/^TASK-2: (added|queued)/),
    expect.stringMatching(/^TASK-2: blocked \(.*\)\nKey$/),
  ]);
  expect(await blockers(slack)).toEqual(['Key']);
  expect(await team.ok('status')).toContain('#crew-kai');

  const { channel } = await slack.owner.conversations.create({ name: 'crew-kai' });
  await slack.owner.conversations.invite({ channel: channel.id, users: slack.appId });
  await beat();
  expect(await slack.messages('#crew-kai')).toEqual(['TASK-1: Deploy']);
  expect(deliveryFailure(team.root)).toBeNull();
});

test('a 429 is waited out, and a post whose answer is lost is not made again', async () => {
  const { slack, front, team, clock, run, beat } = await slackTeam({ listens: true });
  await run(add, { agent: 'sage', title: 'One' });
  await beat();
  front.meddle = (response) => response.writeHead(429, { 'retry-after': '600' }).end();
  await run(block, { id: 'TASK-1', reason: 'First' });
  const asked = front.requests.length;
  await run(block, { id: 'TASK-1', reason: 'Second' });
  expect(front.requests).toHaveLength(asked);
  expect(deliveryFailure(team.root)).toMatch(/rate/);

  clock.now += 11 * MINUTE;
  front.meddle = (response, request) =>
    request.method === 'chat.postMessage' && front.forward(request).then(() => response.destroy());
  await beat();
  expect(await blockers(slack)).toEqual(['First']);

  // A heartbeat that listens and posts waits for one hang, not for two.
  front.meddle = () => true;
  const before = front.requests.length;
  await beat();
  expect(front.requests).toHaveLength(before + 1);

  front.meddle = null;
  await team.ok('heartbeat', 'riley');
  expect(await blockers(slack)).toEqual(['First', 'Second']);
  expect(deliveryFailure(team.root)).toBeNull();
});

test('a notice comes once, through a merge, a rebase and a change of host', async () => {
  const { slack, team, run, beat } = await slackTeam();
  const [remote, laptop] = ['remote.git', 'laptop'].map((name) => join(team.out, name));
  git(team.out, 'init', '--bare', '-b', 'main', remote);
  team.git('remote', 'add', 'origin', remote);
  for (const agent of ['sage', 'kai']) await run(add, { agent, title: 'One' });
  await run(sync, { takeHost: true });
  git(team.out, 'clone', '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', remote, laptop);

  await run(block, { id: 'TASK-2', reason: 'Laptop' }, laptop);
  await run(sync, {}, laptop);
  await run(block, { id: 'TASK-1', reason: 'Host' });
  expect(await blockers(slack)).toEqual(['Host']);
  await run(sync);
  expect(await blockers(slack)).toEqual(['Host', 'Laptop']);

  await run(sync, {}, laptop);
  await run(block, { id: 'TASK-2', reason: 'Under' }, laptop);
  await run(sync, {}, laptop);
  await run(block, { id: 'TASK-1', reason: 'Rebased' });
  team.git('pull', '--rebase', 'origin', 'main');
  await beat();
  await run(sync, { takeHost: true }, laptop);
  await run(block, { id: 'TASK-2', reason: 'Moved' }, laptop);
  await run(sync, {}, laptop);
  await run(sync);
  expect(await blockers(slack)).toEqual(['Host', 'Laptop', 'Rebased', 'Under', 'Moved']);
});

test("the manager sums up a day once, in the team's time zone, and an idle day not at all", async () => {
  const { slack, team, clock, run, beat } = await slackTeam({ settings: { timezone: 'Asia/Tokyo' } });
  const tokyoMidnight = Math.ceil(Date.now() / DAY) * DAY + 15 * HOUR;
  const at = (hours) => Object.assign(clock, { now: tokyoMidnight + hours * HOUR });
  at(1);
  for (const agent of ['sage', 'kai']) await run(add, { agent, title: 'One' });
  await run(start, { id: 'TASK-1' });
  at(23);
  await run(done, { id: 'TASK-1', override: true });
  await run(block, { id: 'TASK-2', reason: 'Key' });
  await run(pause);
  const summaries = async () => (await slack.messages()).filter((text) => text.startsWith('SUMMARY'));

  at(24 + 7);
  await beat('morgan');
  at(24 + 9);
  await beat('riley');
  expect(await summaries()).toEqual([]);
  await beat('morgan');
  rmSync(join(team.root, '.crewtab'), { recursive: true });
  await beat('morgan');
  const day = new Date(tokyoMidnight + 12 * HOUR).toISOString().slice(0, 10);
  expect(await summaries()).toEqual([
    `SUMMARY: ${day} — 1 completed (sage 1), median cycle 22h — Blocked now: TASK-2 (kai: Key) — Cost: $0.00 in 0 model calls`,
  ]);
  at(48 + 9);
  await beat('morgan');
  expect(team.subjects().filter((subject) => subject.includes('summary'))).toEqual([`summary of ${day} (morgan)`]);
});
