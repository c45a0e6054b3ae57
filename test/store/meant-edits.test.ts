import { expect, test } from 'vitest';
import { done } from '../../src/commands/tasks/done.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { cut, drive, SAGE } from '../support/in-process.ts';
import { makeTeam } from '../support/team.ts';

async function withTwoTasks() {
  const team = makeTeam();
  const owner = drive(team);
  for (const title of ['One', 'Two']) await owner.add('sage', title, { description: `About ${title}` });
  const save = async (text) => {
    owner.save(SAGE, text);
    await owner.write();
  };
  return { team, owner, save, opened: team.read(SAGE) };
}

test.each([
  ['edits a task', (text) => text.replace('About Two', 'Mine'), 2],
  ['adds a task', (text) => `${text}\n## TASK-9: Mine\n`, 3],
  ['adds a task with no ID', (text) => `${text}\n## TASK: Mine\n`, 3],
  ['deletes a task', (text) => cut(text, 'TASK-1').rest, 1],
])('a save that undoes an edit and %s keeps both, and says so', async (_, change, count) => {
  const { team, owner, save, opened } = await withTwoTasks();
  await owner.run(edit, { id: 'TASK-2', priority: 1 });
  await save(change(opened));
  expect(await owner.task('TASK-2')).toMatchObject({ priority: 1, status: 'queued', comments: [{ by: 'crewtab' }] });
  expect(await owner.tasks()).toHaveLength(count);
  expect(team.notices()).toEqual([expect.stringMatching('TASK-2 is still queued: .* the edit is kept')]);
});

test('a reopening may delete Completed At, and one that looks just like an old copy is told', async () => {
  const { team, owner, save, opened } = await withTwoTasks();
  await owner.run(start, { id: 'TASK-1' });
  await owner.run(done, { id: 'TASK-1' });
  await save(opened);
  expect((await owner.task('TASK-1')).status).toBe('completed');
  expect(team.notices()).toEqual([expect.stringMatching('TASK-1 is still completed: .* To reopen it')]);

  await owner.run(start, { id: 'TASK-2' });
  await owner.run(done, { id: 'TASK-2' });
  const { block, rest } = cut(team.read(SAGE), 'TASK-2');
  await save(rest + block.replace('completed', 'queued').replace(/.*Completed At.*\n/, ''));
  expect(await owner.states()).toEqual(['TASK-1 sage completed', 'TASK-2 sage queued']);
  expect(team.notices()).toHaveLength(1);
});

test('a queue that a script writes afresh is not taken for a copy from before its tasks', async () => {
  const { owner, save } = await withTwoTasks();
  await owner.add('sage', 'Three');
  await save('## TASK-3: Three\n\n- Priority: 1\n\n## TASK-1: One\n\n- Priority: 2\n');
  expect(await owner.states()).toEqual(['TASK-1 sage queued', 'TASK-3 sage queued']);
  expect((await owner.task('TASK-3')).priority).toBe(1);
});

test('a "completed" that was typed can be taken back, but an old copy with another edit does not take it back', async () => {
  const { owner, save, opened } = await withTwoTasks();
  const ticked = opened.replace('queued', 'completed');
  for (const text of [ticked, opened]) await save(text);
  expect((await owner.task('TASK-1')).status).toBe('queued');
  for (const text of [ticked, opened.replace('About Two', 'Mine')]) await save(text);
  expect((await owner.task('TASK-1')).status).toBe('blocked');
});
