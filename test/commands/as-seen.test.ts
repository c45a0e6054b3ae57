import { expect, test } from 'vitest';
import { DONE, gateTeam } from '../engine/gate/scenes.ts';
import { makeTeam } from '../support/team.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';
const WORK = `echo more >> code.js; ${DONE}`;

test('an approval is refused for a commit or a text that its maker did not see', async () => {
  const team = gateTeam({ project: {}, work: WORK, settings: { review: { reviewer: 'owner' } } });
  await team.add('sage', 'One', { criterion: 'It works' });
  await team.beat();
  const first = await team.task('TASK-1');
  await team.ok('reject', 'TASK-1', '--reason', 'More', '--commit', first.commit.slice(0, 7));
  await team.beat();
  const second = await team.task('TASK-1');
  const approve = ({ commit, textHash }) => team.run('approve', 'TASK-1', '--commit', commit, '--text-hash', textHash);
  expect(await approve(first)).toMatchObject({ code: 1, stderr: expect.stringContaining('not the work that you saw') });

  team.retype(SAGE, 'It works', 'It works offline');
  expect(await approve(second)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('text of TASK-1 has changed'),
  });
  expect(await team.get(1)).toMatchObject({ status: 'in-review', approvedBy: null });
  expect(await approve(await team.task('TASK-1'))).toMatchObject({ code: 0 });
  await team.quiet();
  expect(team.onMain()).toContain('code.js');
});

test('an approval lapses when the text is edited or retyped before the merge, and not for a new priority', async () => {
  const team = gateTeam({ project: {}, work: WORK, settings: { review: { reviewer: 'owner' } } });
  await team.add('sage', 'One', { criterion: 'It works' });
  await team.beat();
  await team.ok('pause');
  await team.ok('approve', 'TASK-1');
  expect(await team.json('edit', 'TASK-1', '--priority', '1')).toMatchObject({ approvedBy: 'owner' });
  expect(await team.json('edit', 'TASK-1', '--title', 'Two')).toMatchObject({ approvedBy: null });
  await team.ok('resume');
  await team.beat();

  await team.ok('pause');
  await team.ok('approve', 'TASK-1');
  team.retype(SAGE, 'It works', 'It works offline');
  await team.ok('resume');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ status: 'in-review', approvedBy: null });
  expect(team.git('log', '--grep=approval dropped')).toContain('text has changed since owner approved it');
  expect(team.notices().filter((notice) => notice.startsWith('REVIEW'))).toHaveLength(3);
  expect(team.onMain()).not.toContain('code.js');
});

test('an edit is refused only where it would overwrite a change that it did not see', async () => {
  const team = makeTeam({ files: { [SAGE]: '## TASK-1: Typed meanwhile\n' } });
  const edit = (...args) => team.run('edit', 'TASK-1', ...args, '--was', '{"title": "Old", "priority": 3}');
  expect(await edit('--title', 'Mine')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('now: Typed meanwhile'),
  });
  expect(await edit('--title', 'Typed meanwhile', '--priority', '1')).toMatchObject({ code: 0 });
  for (const was of ['Old', '{"titel": "Old"}'])
    expect((await team.run('edit', 'TASK-1', '--title', 'Mine', '--was', was)).stderr).toContain(
      was === 'Old' ? 'was: expected a JSON object' : '"titel"',
    );
  expect(await team.task('TASK-1')).toMatchObject({ title: 'Typed meanwhile', priority: 1 });
});
