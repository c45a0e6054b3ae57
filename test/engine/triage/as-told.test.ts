import { expect, test } from 'vitest';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { learn, reconcile } from '../../../src/commands/memory/learn.ts';
import { parked, scene } from './scene.ts';

const files = { 'queues/sage/TASK_QUEUE.md': parked(1) + parked(2), 'RULES.md': '- Riley reviews all money code\n' };

test('the manager sees the rules and its memory, and drops, edits, repeats and proposes as it is told', async () => {
  const team = scene({ files });
  await team.as('owner', learn, { agent: 'morgan', text: 'Kai owns the scoreboard' });
  await team.ok('tell', 'morgan', 'Drop TASK-1, and have kai update the scoreboard every day, reviewed by riley');
  await team.ok('add', 'kai', 'Post the scores', '--depends-on', 'TASK-2');
  await team.beat(
    'morgan',
    { type: 'cancel', task: 'TASK-1', reason: 'The owner dropped it' },
    { type: 'add', agent: 'kai', title: 'Update it', repeat: 'daily', reviewer: 'riley', dependsOn: ['TASK-2'] },
    { type: 'add', agent: 'kai', title: 'Post the scores', repeat: 'weekly' },
    { type: 'edit', task: 'TASK-2', title: 'Keep score', reviewer: 'riley', criteria: [] },
    { type: 'rule', text: 'Scores are whole numbers' },
  );
  expect(team.prompt('morgan')).toMatch(/Riley reviews all money code.*Kai owns the scoreboard/s);
  expect(await team.task('TASK-1')).toMatchObject({ status: 'cancelled' });
  expect(await team.task('TASK-2')).toMatchObject({ title: 'Keep score', reviewer: 'riley' });
  expect(await team.task('TASK-3')).toMatchObject({ repeat: 'weekly' });
  expect(await team.task('TASK-4')).toMatchObject({ agent: 'kai', repeat: 'daily', reviewer: 'riley' });
  expect(team.notices()).toEqual([expect.stringContaining('morgan proposes a rule: Scores are whole numbers')]);
});

test('what is refused reaches the owner as sentences, and an unknown field is not dropped', async () => {
  const team = scene({ files });
  await team.as('owner', tell, { agent: 'morgan', text: 'Do these' });
  await team.beat(
    'morgan',
    { type: 'add', agent: 'kai', title: 'Ship it', deadline: 'Friday' },
    { type: 'delete', task: 'TASK-2' },
    'Certainly',
    { type: 'add', agent: 'kai', title: 'Poll it', repeat: 'hourly' },
    { type: 'reply', to: 'owner', text: 'Done' },
  );
  expect(await team.task('TASK-3')).toBeUndefined();
  const [{ text }] = (await team.json('status')).needsYou;
  expect(text.split('\n')).toEqual([
    'morgan says: Part of what I was asked was not done.',
    'Could not add "Ship it" for kai: add has no field "deadline".',
    'Could not "delete" TASK-2: there is no such action.',
    'Could not read one of the actions: there is no such action.',
    'Could not add "Poll it" for kai: Only the owner makes a task repeat more than once a day. Use daily.',
  ]);
});

test('the owner hears when an agent drops their feedback, and not when it drops its own lesson', async () => {
  const team = scene({ files });
  await team.as('owner', learn, { agent: 'sage', text: 'Use British spelling' });
  await team.as('sage', learn, { text: 'Indent with tabs' });
  team.write({ 'RULES.md': '- Something new\n' });
  const { left } = await team.as('sage', reconcile, {});
  await team.as('sage', reconcile, { drop: left.map(({ key }) => key) });
  expect(left).toHaveLength(2);
  expect(team.notices()).toEqual([expect.stringMatching(/^ALERT: sage dropped your feedback.*Use British spelling/)]);
  expect(await team.ok('inbox', 'owner')).toContain('Use British spelling');
});
