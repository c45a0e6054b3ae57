import { expect, test } from 'vitest';
import { inbox } from '../../../src/commands/inbox/inbox.ts';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { writeFiles } from '../../support/scratch.ts';
import { slackTeam } from './scene.ts';

test("a reply answers its thread's question and no other", async () => {
  const { slack, team, run, beat } = await slackTeam({ listens: true, triage: 'cat "$OUT/answer"' });
  const actions = ['In EUR?', 'May I drop the free plan?'].map((reason) => ({ type: 'escalate', reason }));
  writeFiles(team.out, { answer: JSON.stringify({ actions }) });
  await run(tell, { agent: 'morgan', text: 'Price it' });
  await beat('morgan');
  await run(pause);
  await beat();
  const { ts: thread } = await slack.thread(/In EUR/);
  await slack.say('Yes, EUR.', { thread });
  await slack.say('With VAT', { thread });
  await beat();
  const mail = await run(inbox, { agent: 'morgan' });
  expect(mail.map(({ text }) => text)).toEqual([
    'Yes, EUR.\n\nYou had asked: In EUR?',
    'With VAT\n\nIn reply to: In EUR?',
  ]);
  expect((await team.json('status')).needsYou.flatMap(({ question }) => question ?? [])).toEqual(['Q-2']);
});

test('an approval of a text that has changed is refused, and asked for again', async () => {
  const settings = { review: { reviewer: 'owner' } };
  const { slack, team, run, beat, task } = await slackTeam({ listens: true, settings });
  await team.ok('add', 'sage', 'Old words');
  await team.runUntilIdle();
  await beat();
  await run(edit, { id: 'TASK-1', title: 'New words' });
  await slack.say('approve', { thread: (await slack.thread(/^REVIEW.*Old words/s)).ts });
  await beat();
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'in-review', approvedBy: null });
  expect((await slack.thread(/^REVIEW.*Old words/s)).replies).toEqual([
    'approve',
    expect.stringMatching(/^Not done.*New words/s),
  ]);
  await slack.say('approve', { thread: (await slack.thread(/^REVIEW.*New words/s)).ts });
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'completed' });
});
