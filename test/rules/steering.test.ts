import { expect, test } from 'vitest';
import { tell } from '../../src/commands/inbox/tell.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { APPROVE, DONE } from '../engine/gate/scenes.ts';
import { scene } from '../engine/triage/scene.ts';
import { until } from '../support/scratch.ts';
import { holdUntil } from '../support/team.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';
const twice = (command) => `${holdUntil('go')}; ${command} 2> "$OUT/refusal" || ${command}`;

test('done is refused once, with each comment, edit and message that came during the session', async () => {
  const work = `crewtab comment TASK-1 "My own words"; echo > "$OUT/began"; ${twice(DONE)}`;
  const team = scene({ work });
  await team.as('owner', add, { agent: 'sage', title: 'Write it', criterion: 'It is long' });
  await team.ok('comment', 'TASK-1', 'From before');
  await team.ok('dispatch', 'sage');
  await until(() => team.readOut('began') !== '');
  await team.ok('comment', 'TASK-1', 'Link the changelog');
  await team.ok('edit', 'TASK-1', '--title', 'Write it in French');
  await team.ok('tell', 'sage', 'British spelling');
  team.write({ [SAGE]: team.read(SAGE).replace('It is long', 'It is short') });
  expect(await team.beat('sage')).toBe(true);
  team.release('go');
  await team.quiet();
  const refusal = team.readOut('refusal');
  expect(refusal).toMatch(/in French.*It is short.*Link the changelog.*British spelling.*call done again/s);
  expect(refusal).not.toMatch(/From before|My own words/);
  expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
  expect(await team.mail('sage')).toEqual([]);
});

test('a tell to an idle agent costs one triage, and reaches its next session and no later one', async () => {
  const team = scene();
  await team.ok('tell', 'sage', 'British spelling');
  team.write({ 'queues/sage/INBOX.md': `${team.read('queues/sage/INBOX.md')}\nNo emoji\n` });
  expect([await team.beat('sage'), await team.beat('sage')]).toEqual([true, false]);
  for (const title of ['One', 'Two']) await team.as('owner', add, { agent: 'sage', title });
  await team.runUntilIdle();
  expect(team.readOut('prompt-work-TASK-1')).toMatch(/British spelling.*No emoji/s);
  expect(team.readOut('prompt-work-TASK-2')).toMatch(/^(?!.*(British|emoji)).*Two/s);
});

test('a manager at work hears the owner, and its triage still does', async () => {
  const team = scene({ work: `crewtab tell owner "The logo is blurred"; echo > "$OUT/began"; ${twice(DONE)}` });
  await team.as('owner', add, { agent: 'morgan', title: 'Write it' });
  await team.ok('dispatch', 'morgan');
  await until(() => team.readOut('began') !== '');
  await team.as('owner', tell, { agent: 'morgan', text: 'Be brief' });
  team.release('go');
  await team.quiet();
  await team.beat('morgan');
  for (const text of [team.readOut('refusal'), team.prompt('morgan')]) expect(text).toContain('Be brief');
  expect(await team.mail('morgan')).toEqual([]);
  expect(team.notices()).toEqual([
    expect.stringMatching(/^MESSAGE: morgan TASK-1 — The logo is blurred/),
    expect.stringContaining('My heartbeat read "Be brief"'),
  ]);
  expect(await team.ok('inbox', 'owner')).toContain('The logo is blurred');
});

test("a reviewer gets the owner's messages, and approves no text that it has not read", async () => {
  const team = scene({ settings: { review: { reviewer: 'riley' } }, review: twice(APPROVE) });
  await team.as('owner', tell, { agent: 'riley', text: 'Be strict' });
  await team.beat('riley');
  await team.as('owner', add, { agent: 'sage', title: 'Write it' });
  await team.ok('dispatch', 'sage');
  await until(() => team.readOut('prompt-review-TASK-1').includes('> Be strict'));
  await team.ok('edit', 'TASK-1', '--criterion', 'It rhymes');
  team.release('go');
  await team.quiet();
  expect(team.readOut('refusal')).toMatch(/It rhymes.*author has not seen.*call approve again/s);
  expect([(await team.task('TASK-1')).status, await team.mail('riley')]).toEqual(['completed', []]);
});

test('a comment between done and the end of the session sends the work back, and is not merged over', async () => {
  const team = scene({ work: `${DONE}; ${holdUntil('go')}` });
  await team.as('owner', add, { agent: 'sage', title: 'Write it' });
  await team.ok('dispatch', 'sage');
  await until(() => team.read(SAGE).includes('in-review'));
  await team.ok('comment', 'TASK-1', 'In French');
  team.release('go');
  await team.quiet();
  expect(team.readOut('prompt-work-TASK-1')).toMatch(/came back.*In French/s);
  expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 2 });
});

test('a message that the manager reads and does nothing with is not lost in silence', async () => {
  const team = scene();
  await team.as('owner', tell, { agent: 'morgan', text: 'Ask me before touching billing' });
  await team.beat('morgan');
  await team.as('owner', tell, { agent: 'morgan', text: 'How is it going?' });
  await team.beat('morgan', { type: 'reply', to: 'owner', text: 'Well' });
  expect(await team.mail('owner')).toEqual([
    expect.stringMatching(/touching billing", and took no action/),
    expect.stringContaining('Well'),
  ]);
});

test('what an agent told the owner is in the report after its task is over, and can be answered', async () => {
  const team = scene({ work: `crewtab tell owner "May I drop the free plan?"; ${DONE}` });
  await team.as('owner', add, { agent: 'sage', title: 'Write it' });
  await team.runUntilIdle();
  expect(await team.ok('report')).toMatch(/Noticed.*May I drop the free plan\? \(Q-1/s);
  await team.ok('answer', 'Q-1', 'No');
  expect(await team.mail('sage')).toEqual([expect.stringMatching(/No.*You had said: May I drop/s)]);
  expect(await team.ok('report')).not.toContain('free plan');
  expect((await team.run('comment', 'TASK-1', 'Redo it')).stderr).toMatch(/no agent will read this.*reopen TASK-1/);
});
