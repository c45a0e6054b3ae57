import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { archive } from '../../src/commands/files/archive.ts';
import { assign } from '../../src/commands/tasks/assign.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { start } from '../../src/commands/tasks/start.ts';
import { openView } from '../../src/store/read/view.ts';
import { cut, drive, KAI, SAGE } from '../support/in-process.ts';
import { until } from '../support/scratch.ts';
import { DILIGENT, holdUntil, makeTeam } from '../support/team.ts';

async function withThreeTasks(options = {}) {
  const team = makeTeam(options);
  const owner = drive(team);
  for (const title of ['One', 'Two', 'Three']) await owner.add('sage', title, { description: `About ${title}` });
  const finish = async (id) => {
    await owner.run(start, { id });
    await owner.run(done, { id });
  };
  return { team, owner, finish, opened: team.read(SAGE) };
}

test.each(['saved', 'committed', 'cut off before its merge'])('an old copy that is %s undoes nothing', async (how) => {
  const { team, owner, finish, opened } = await withThreeTasks();
  await finish('TASK-1');
  await owner.run(assign, { id: 'TASK-3', agent: 'kai' });
  await owner.add('sage', 'Four');
  const saved = `${opened.replace('About Two', 'Mine')}\n## TASK: Typed\n`;
  owner.save(SAGE, saved);
  if (how === 'committed') team.git('commit', '-am', 'My edit');
  if (how.startsWith('cut')) {
    team.write({ '.git/hooks/commit-msg': '#!/bin/sh\n! grep -q "older copy" "$1"\n' });
    await expect(owner.write()).rejects.toThrow('git commit failed');
    rmSync(join(team.root, '.git/hooks/commit-msg'));
    rmSync(join(team.root, '.crewtab'), { recursive: true });
  }
  const states = ['TASK-1 sage completed', 'TASK-2 sage queued', 'TASK-3 kai queued', 'TASK-4 sage queued'];
  expect(await owner.states()).toEqual([...states, 'TASK-5 sage queued']);
  expect(team.read(SAGE)).toBe(saved);

  await owner.write();
  expect(await owner.states()).toEqual([...states, 'TASK-5 sage queued']);
  expect((await owner.task('TASK-2')).description).toBe('Mine');
  expect(team.git('show', `HEAD~2:${SAGE}`)).toBe(saved.trimEnd());
  expect(team.git('log', '-1', '--format=%an', 'HEAD~2')).toBe('Owner');

  owner.save(SAGE, saved.replace('Mine', 'Mine again'));
  await owner.write();
  expect(await owner.states()).toEqual([...states, 'TASK-5 sage queued']);
  expect((await owner.task('TASK-2')).description).toBe('Mine again');
  expect([team.notices(), team.git('status', '--short')]).toEqual([[], '']);
});

test('a deletion, its undoing, a reopening and a new ID are honoured', async () => {
  const { team, owner, finish } = await withThreeTasks();
  await finish('TASK-1');
  const whole = team.read(SAGE);
  const steps = [
    [cut(whole, 'TASK-3').rest, ['TASK-1 sage completed', 'TASK-2 sage queued']],
    [whole, ['TASK-1 sage completed', 'TASK-2 sage queued', 'TASK-3 sage queued']],
    [whole.replace('TASK-3', 'TASK-30'), ['TASK-1 sage completed', 'TASK-2 sage queued', 'TASK-30 sage queued']],
    [
      whole.replace('TASK-3', 'TASK-30').replace('completed', 'queued'),
      ['TASK-1 sage queued', 'TASK-2 sage queued', 'TASK-30 sage queued'],
    ],
  ];
  for (const [text, states] of steps) {
    owner.save(SAGE, text);
    await owner.write();
    expect(await owner.states()).toEqual(states);
  }
  expect(team.notices()).toEqual([]);
});

test('a deletion that could be an old copy is blocked and told once, until the task is pasted elsewhere', async () => {
  const { team, owner, opened } = await withThreeTasks();
  const { block, rest } = cut(opened, 'TASK-3');
  for (const text of [rest, rest.replace('About One', 'Mine')]) {
    owner.save(SAGE, text);
    await owner.write();
  }
  expect(await owner.task('TASK-3')).toMatchObject({
    status: 'blocked',
    blockedReason: expect.stringMatching('Cancel'),
  });
  expect(team.notices()).toHaveLength(1);
  owner.save(KAI, block);
  await owner.write();
  expect(await owner.states()).toEqual(['TASK-1 sage queued', 'TASK-2 sage queued', 'TASK-3 kai queued']);

  // Pasted first and cut second; then back again, with both files saved at once.
  const two = cut(team.read(SAGE), 'TASK-2');
  owner.save(KAI, `${block}\n${two.block}`);
  await owner.write();
  owner.save(SAGE, two.rest);
  await owner.write();
  expect(await owner.states()).toEqual(['TASK-1 sage queued', 'TASK-2 kai queued', 'TASK-3 kai queued']);
  owner.save(KAI, block);
  owner.save(SAGE, two.rest + two.block);
  await owner.write();
  expect(await owner.states()).toEqual(['TASK-1 sage queued', 'TASK-2 sage queued', 'TASK-3 kai queued']);
});

test('an old copy keeps a change that left no stamp, and an edit to a task that has moved', async () => {
  const { team, owner, opened } = await withThreeTasks();
  await owner.run(edit, { id: 'TASK-1', priority: 1 });
  owner.save(SAGE, opened.replace('About Two', 'Mine'));
  await owner.write();
  expect(await owner.tasks()).toMatchObject([{ priority: 1 }, { description: 'Mine' }, {}]);
  owner.save(SAGE, team.read(SAGE).replace('**: 1', '**: 3'));
  await owner.write();
  expect((await owner.task('TASK-1')).priority).toBe(3);

  const again = team.read(SAGE);
  await owner.run(assign, { id: 'TASK-3', agent: 'kai' });
  owner.save(SAGE, again.replace('About Three', 'Late'));
  await owner.write();
  expect(await owner.task('TASK-3')).toMatchObject({ agent: 'kai', status: 'queued' });
  expect(await owner.task('TASK-4')).toMatchObject({ status: 'blocked', description: 'Late' });
});

test('wherever a save stops, no finished task is ready again and no earlier task vanishes', async () => {
  const { team, owner, finish } = await withThreeTasks();
  await finish('TASK-2');
  await finish('TASK-1');
  const whole = team.read(SAGE);
  const lineEnds = [...whole.matchAll(/\n/g)].map(({ index }) => index + 1);
  const third = whole.indexOf('## TASK-3');
  for (const length of [0, ...lineEnds, ...lineEnds.map((end) => end + 5)].filter((at) => at < third - 1)) {
    owner.save(SAGE, whole.slice(0, length));
    const { board } = await openView(team.root);
    expect(
      board.tasks.map(({ id }) => id),
      whole.slice(0, length),
    ).toEqual(['TASK-1', 'TASK-2', 'TASK-3']);
    expect(
      board.tasks.filter(({ id, status }) => status === 'queued' && !board.faulty.has(id)),
      whole.slice(0, length),
    ).toEqual([]);
  }
});

test('an old copy, half a file, conflict markers and an empty file stop no session', async () => {
  const { team, owner, opened } = await withThreeTasks({ work: `${holdUntil('go')}; ${DILIGENT}` });
  await team.ok('dispatch', 'sage', 'TASK-3');
  await until(() => team.calls().length > 0);
  const whole = team.read(SAGE);
  const broken = ['', whole.slice(0, whole.indexOf('Two') + 2), `<<<<<<< HEAD\n${whole}`];
  for (const text of [...broken, cut(whole, 'TASK-3').rest, opened.replace('About One', 'Mine')]) {
    const before = team.git('rev-parse', 'HEAD');
    owner.save(SAGE, text);
    await owner.write();
    expect(team.git('rev-parse', 'HEAD') === before).toBe(broken.includes(text));
  }
  team.release('go');
  await until(async () => (await owner.task('TASK-3')).status === 'completed');
  expect(await owner.task('TASK-3')).toMatchObject({ attempts: 1 });
  expect((await owner.task('TASK-1')).description).toBe('Mine');
});

test('a finished task that a save lacks is kept and told of, and one that was archived stays away', async () => {
  const { team, owner, finish, opened } = await withThreeTasks();
  await finish('TASK-3');
  owner.save(SAGE, cut(team.read(SAGE), 'TASK-3').rest);
  await owner.write();
  expect(team.notices()).toEqual([expect.stringContaining('TASK-3 is still completed')]);
  await owner.run(archive, { olderThan: '0s' });
  owner.save(SAGE, opened.replace('About Two', 'Mine'));
  await owner.write();
  expect(await owner.tasks()).toMatchObject([{ id: 'TASK-1' }, { id: 'TASK-2', description: 'Mine' }]);
  expect((await openView(team.root)).board.statusOf('TASK-3')).toBe('completed');
});
