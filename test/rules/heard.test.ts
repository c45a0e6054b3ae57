import { expect, test } from 'vitest';
import { answer } from '../../src/commands/inbox/answer.ts';
import { tell } from '../../src/commands/inbox/tell.ts';
import { approve } from '../../src/commands/tasks/approve.ts';
import { block } from '../../src/commands/tasks/block.ts';
import { comment } from '../../src/commands/tasks/comment.ts';
import { unblock } from '../../src/commands/tasks/unblock.ts';
import { serve } from '../dashboard/serve.ts';
import { DONE, gateTeam } from '../engine/gate/scenes.ts';
import { steppedTeam } from '../support/sessions-in-process.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';

async function submitted(review) {
  const team = steppedTeam({ project: {}, settings: { review } });
  const id = await team.add({ criterion: 'It is long' });
  await team.owner(comment, { id, text: 'From before' });
  await team.work(id, `echo a > a.js; ${DONE}`);
  return { ...team, id, say: (text) => team.owner(comment, { id, text }) };
}

test('a comment or an edit after the session sends back work that needs no approval', async () => {
  const team = await submitted('none');
  const { id } = team;
  await team.say('Wait, in French');
  expect((await team.gate(id)).status).toBe('queued');
  expect(team.read(`workspace/${id}-review.md`)).toMatch(/^(?!.*From before).*Wait, in French/s);
  await team.work(id, DONE);
  team.write({ [SAGE]: team.read(SAGE).replace('It is long', 'It is short') });
  expect((await team.gate(id)).status).toBe('queued');
  await team.work(id, DONE);
  await team.owner(block, { id, reason: 'Not today' });
  await team.owner(unblock, { id, reason: 'Today' });
  expect((await team.gate(id)).status).toBe('completed');
});

test('a message or an answer about submitted work sends it back, and any other says that it does not', async () => {
  const team = steppedTeam({ project: {}, settings: { review: 'none' } });
  const id = await team.add();
  await team.work(id, `echo a > a.js; crewtab tell owner "In EUR?"; ${DONE}`);
  await team.owner(answer, { question: 'Q-1', text: 'No, USD' });
  expect((await team.gate(id)).status).toBe('queued');
  await team.work(id, DONE);
  await team.owner(block, { id, reason: 'Wait' });
  await team.owner(tell, { agent: 'sage', text: 'Round the cents in task 1' });
  await team.owner(unblock, { id });
  expect((await team.gate(id)).status).toBe('queued');
  expect(team.read(`workspace/${id}-review.md`)).toMatch(/No, USD.*In EUR.*Round the cents/s);
  await team.work(id, DONE);
  expect((await team.run('tell', 'sage', 'TASK-12 is next')).stderr).toMatch(/TASK-1, which may merge without this/);
  expect((await team.gate(id)).status).toBe('completed');
});

test('what is typed in the inbox after a submission sends it back once, unless it names another task', async () => {
  const team = await submitted('none');
  const { id } = team;
  const type = (text) => team.write({ 'queues/sage/INBOX.md': text });
  type('Wait:\n\n- in *French*\n## And short\n');
  team.git('add', 'queues');
  team.git('commit', '-m', 'Typed');
  expect(await team.gate(id)).toMatchObject({ status: 'queued', comments: { length: 2 } });
  expect(team.read(`workspace/${id}-review.md`)).toContain('French');
  await team.work(id, DONE);
  type('TASK-12 is next\n');
  expect((await team.gate(id)).status).toBe('completed');
});

test('a reviewer is told what the author has not seen', async () => {
  const team = await submitted({ reviewer: 'riley' });
  await team.say('In French');
  await team.runUntilIdle();
  const [, late] = team.readOut(`prompt-review-${team.id}`).split('Said since the submission');
  expect(late).toMatch(/^(?!.*From before).*In French.*The author has not seen this/s);
});

test.each([
  ['before', 'completed'],
  ['after', 'queued'],
])('with a comment %s the approval, the work is %s', async (when, status) => {
  const team = await submitted({ reviewer: 'owner' });
  const { id } = team;
  if (when === 'before') await team.say('Is it safe?');
  expect((await team.gate(id)).status).toBe('in-review');
  await team.owner(approve, { id });
  if (when === 'after') await team.say('Wait');
  expect((await team.gate(id)).status).toBe(status);
});

test("an outside agent's done is refused once with what has come since its claim", async () => {
  const team = gateTeam();
  await team.add('sage', 'Write it');
  await team.ok('tell', 'sage', 'From before');
  const { as, owner } = await serve(team);
  const sage = as((await team.json('token', 'sage')).token);
  await sage('POST /tasks/1/start');
  await owner('POST /tasks/1/comment', { text: 'In French' });
  await owner('PATCH /tasks/1', { title: 'Write it well' });
  await owner('POST /inbox/sage', { text: 'Be brief' });
  const refused = await sage('POST /tasks/1/done', { summary: 'Done' });
  expect(refused.status).toBe(409);
  expect(refused.body.error).toMatch(/^(?!.*From before).*Write it well.*In French.*Be brief/s);
  expect((await sage('POST /tasks/1/done', { summary: 'Done' })).body.status).toBe('in-review');
});
