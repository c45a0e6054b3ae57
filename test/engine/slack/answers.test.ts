import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { poll } from '../../../src/commands/polls/poll.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { MINUTE } from '../../../src/task/time.ts';
import { writeFiles } from '../../support/scratch.ts';
import { slackTeam } from './scene.ts';

test("a reply goes to its directive's thread, a question takes its answer there, and the channel has no more", async () => {
  const { slack, front, team, clock, run, beat } = await slackTeam({ listens: true, triage: 'cat "$OUT/answer"' });
  const morgan = (...actions) => {
    writeFiles(team.out, { answer: JSON.stringify({ actions }) });
    clock.now += MINUTE;
    return beat('morgan');
  };
  await run(tell, { agent: 'morgan', text: 'From a terminal' });
  await run(poll, { question: 'When?', ask: ['morgan'] });
  await morgan({ type: 'reply', to: 'owner', text: 'Seen' }, { type: 'answer', poll: 'POLL-1', answer: 'Now' });
  await slack.say('morgan: Paint it');
  await morgan({ type: 'reply', to: 'owner', text: 'Soon' }, { type: 'escalate', reason: 'Which colour' });

  expect((await slack.thread(/Paint it/)).replies).toContain('REPLY: morgan — Soon');
  const loose = front.requests.filter(({ method, thread_ts }) => method === 'chat.postMessage' && !thread_ts);
  expect(loose.map(({ text }) => text)).toEqual([expect.stringMatching(/^ESCALATION: morgan — Which colour/)]);
  await slack.say('Blue', { thread: (await slack.thread(/Which colour/)).ts });
  await morgan();
  expect(team.readOut('prompt-triage-morgan')).toMatch(/Blue.*You had asked: Which colour/s);
});

test('a heartbeat that finds Slack slow makes one post, and leaves the rest', async () => {
  const { front, run, beat } = await slackTeam({ listens: true });
  await beat();
  front.meddle = (response) => response.end('{"ok":false,"error":"not_in_channel"}');
  for (const id of ['TASK-1', 'TASK-2']) {
    await run(add, { agent: 'sage', title: id });
    await run(block, { id, reason: 'Stuck' });
  }
  front.requests.length = 0;
  front.meddle = () => setTimeout(1100);
  await beat();
  expect(front.requests.map(({ method }) => method)).toEqual(['conversations.history', 'chat.postMessage']);
});
