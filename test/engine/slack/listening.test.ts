import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { DAY } from '../../../src/task/time.ts';
import { git } from '../../support/scratch.ts';
import { DILIGENT } from '../../support/team.ts';
import { slackTeam } from './scene.ts';

test('a directive counts once, also after a crash, and chat, history, edits, bots and strangers not at all', async () => {
  const { slack, front, team, run, beat } = await slackTeam({
    listens: true,
    slack: { agent_channels: { sage: '#docs' } },
    channels: ['docs'],
  });
  await run(pause);
  await slack.say('morgan: From before');
  await beat('sage');
  const path = join(team.root, '.git/crewtab/slack.json');
  const beforeCrash = readFileSync(path);

  await slack.say('Lunch, anyone?');
  await slack.say('morgan: From a stranger', { as: 'guest' });
  await slack.say('morgan: From a bot');
  await slack.owner.chat.update({
    channel: await slack.channelId(),
    ts: await slack.say('Hello'),
    text: 'morgan: From an edit',
  });
  const ts = await slack.say(`<@${slack.appId}> Mend a &lt;b&gt; tag`);
  await slack.say(`<@${slack.appId}> Be brief`, { channel: '#docs' });
  // The emulator marks no message as a bot's.
  front.meddle = async (response, request) =>
    response.end((await front.forward(request)).replace('"text":"morgan: From a bot"', '$&,"bot_id":"B1"'));
  await team.ok('heartbeat', 'sage');
  // As if it had died after its commits, before it noted how far it had read.
  const unsure = JSON.parse(beforeCrash, (key, value) => key === 'unsure' || value);
  writeFileSync(path, JSON.stringify(unsure));
  await beat('sage');

  expect(team.subjects().filter((subject) => subject.startsWith('message for'))).toHaveLength(2);
  expect(team.read('queues/morgan/INBOX.md')).toMatch(/Mend a \\?<b\\?> tag/);
  expect(team.read('queues/morgan/INBOX.md')).not.toMatch(/From a|From before|Lunch/);
  expect(team.read('queues/sage/INBOX.md')).toContain('Be brief');
  expect(team.git('log', '--grep=message for morgan', '--grep=^Actor: owner', '--all-match')).toMatch(
    new RegExp(`Slack-Message: ${await slack.channelId()} ${ts}\\s+Slack-User: ${slack.ownerId}`),
  );
  expect((await slack.thread(/Mend/)).replies).toEqual([expect.stringMatching(/^Done: message for morgan/)]);
  expect((await slack.thread(/an edit/)).replies).toEqual([expect.stringMatching(/^Not done: .* edited/)]);
});

test('a reply frees or cancels the block that it was asked about, and no later one', async () => {
  const { slack, front, team, clock, run, beat, task } = await slackTeam({ listens: true });
  await run(add, { agent: 'sage', title: 'One' });
  await run(block, { id: 'TASK-1', reason: 'First' });
  const { ts: thread } = await slack.thread(/First/);
  await slack.say('unblock', { thread, as: 'guest' });
  await slack.say('cancel the old key before you go on', { thread });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'blocked' });
  await slack.say('Unblock: it is in the vault', { thread });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'queued' });
  expect(team.read('queues/sage/TASK_QUEUE.md')).toMatch(/cancel the old key.*it is in the vault/s);

  await run(block, { id: 'TASK-1', reason: 'Second' });
  await slack.say('cancel', { thread });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'blocked' });
  expect((await slack.thread(/First/)).replies.filter((text) => /^(Not d|D)one/.test(text))).toEqual([
    expect.stringMatching(/^Done: TASK-1: comment.*still waits/s),
    expect.stringMatching(/^Done: TASK-1: queued/),
    'Not done: TASK-1 has changed since this was asked, and is blocked now',
  ]);
  await slack.say('cancel: not needed', { thread: (await slack.thread(/Second/)).ts });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'cancelled' });

  await beat();
  clock.now += DAY;
  await beat();
  front.requests.length = 0;
  await beat();
  expect(front.requests.map(({ method }) => method)).toEqual(['conversations.history']);
});

test('an approval merges only the commit that its request named', async () => {
  const { slack, team, beat, task } = await slackTeam({
    listens: true,
    settings: { review: { reviewer: 'owner' } },
    project: {},
    work: `echo more >> code.js; ${DILIGENT}`,
  });
  await team.ok('add', 'sage', 'One');
  await team.runUntilIdle();
  await beat();
  const first = await slack.thread(new RegExp(`^REVIEW.*commit ${(await task('TASK-1')).commit.slice(0, 12)}`, 's'));
  await slack.say('reject: it needs more', { thread: first.ts });
  await team.runUntilIdle();
  await beat();
  const second = await slack.thread(/^REVIEW/);
  await slack.say('approve', { thread: first.ts });
  await slack.say('looks good, I might approve', { thread: second.ts });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'in-review', approvedBy: null, rejections: 1 });

  await slack.say('approve', { thread: second.ts });
  await team.runUntilIdle();
  expect(await task('TASK-1')).toMatchObject({ status: 'completed' });
  expect(git(team.site, 'show', 'main:code.js').trim()).toBe('more\nmore');
});
