import { expect, test } from 'vitest';
import { git } from '../../support/scratch.ts';
import { slackTeam } from './scene.ts';

test("a tier 3 notice gives the tier, the summary, the files and a reply that works, as does a bare approval's refusal", async () => {
  const { slack, team, beat, task } = await slackTeam({
    listens: true,
    settings: { review: { reviewer: 'owner', checklist: ['Security', 'Cost & speed'] } },
    project: {},
    work: 'mkdir -p src/auth; echo x > src/auth/login.js; crewtab done "$CREWTAB_TASK" --summary "Rewrote the login"',
  });
  await team.ok('add', 'sage', 'One');
  await team.runUntilIdle();
  await beat();
  const notice = (await slack.messages()).find((text) => text.startsWith('REVIEW'));
  expect(notice).toMatch(/\nTier 3\nSummary: Rewrote the login\nFiles: src\/auth\/login\.js\n/);
  expect((await team.json('status')).needsYou).toMatchObject([
    { text: expect.stringContaining('Security, Cost & speed'), action: expect.stringContaining('--checklist') },
  ]);
  const reply = notice.slice(notice.lastIndexOf('\napprove\n') + 1);
  const { ts } = await slack.thread(/^REVIEW/);

  await slack.say('approve', { thread: ts });
  await beat();
  const refusal = (await slack.thread(/^REVIEW/)).replies.at(-1);
  expect([refusal.startsWith('Not done'), refusal.endsWith(reply)]).toEqual([true, true]);

  await slack.say(reply, { thread: ts });
  await team.runUntilIdle();
  expect(await task('TASK-1')).toMatchObject({ status: 'completed' });
  expect(git(team.site, 'show', 'main:src/auth/login.js')).toBe('x');
});
