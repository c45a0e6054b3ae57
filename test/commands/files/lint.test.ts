import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lint } from '../../../src/commands/files/lint.ts';
import { drive, KAI, SAGE } from '../../support/in-process.ts';
import { PACKAGE_ROOT } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

const places = (problems) => problems.map(({ path, line, column }) => `${path}:${line}:${column}`);

test('every problem is reported at its value, also beside broken settings', async () => {
  const queue = '## TASK-1: A\n\n- Reviewer: ghost\n- Depends On: TASK-2, Task 9\n\n## TASK-2: B\n\n- Status: maybe\n';
  const team = makeTeam({ files: { [SAGE]: queue } });
  const owner = drive(team);
  expect(places(await owner.run(lint))).toEqual([`${SAGE}:3:13`, `${SAGE}:4:23`, `${SAGE}:8:11`]);
  expect(await owner.run(lint, { files: ['crewtab.yaml'] })).toEqual([]);
  team.write({ 'crewtab.yaml': 'agents: [sage]\nlimit: 3\n' });
  const { code, stdout } = await team.run('lint', '--json');
  expect([code, places(JSON.parse(stdout))]).toEqual([1, ['crewtab.yaml:2:1', `${SAGE}:8:11`]]);
});

test('a file outside any team can be checked', async () => {
  const team = makeTeam();
  team.write({ '../out/q.md': '## TASK-1: A\n\n- Depends On: TASK-7\n\n## Task 1: B\n' });
  const outside = drive(team, team.out);
  expect(places(await outside.run(lint, { files: ['q.md'] }))).toEqual(['q.md:5:1']);
  const sample = (name) => outside.run(lint, { files: [join(PACKAGE_ROOT, 'test/fixtures/queues', name)] });
  expect(await sample('spellings.md')).toEqual([]);
  expect(await sample('one-bad-task.md')).toMatchObject([{ line: 7, task: 'TASK-2' }]);
  expect(await sample('open-fence.md')).toMatchObject([{ line: 5, task: 'TASK-2' }]);
  await expect(outside.run(lint, { files: ['none.md'] })).rejects.toThrow('There is no file');
});

test('--fix mends spelling and renumbers the newer of two tasks, wherever it stands', async () => {
  const team = makeTeam();
  const owner = drive(team);
  await owner.add('sage', 'First');
  await owner.add('kai', 'Second');
  owner.save(SAGE, `## TASK-1: Above\n\n- Stauts: completed\n\n${team.read(SAGE)}\n## TASK-2: Earlier file\n`);
  const asAgent = drive(team);
  process.env.CREWTAB_MODE = 'work';
  await expect(asAgent.run(lint, { fix: true }).finally(() => delete process.env.CREWTAB_MODE)).rejects.toThrow(
    'session',
  );
  expect(await team.ok('lint', '--fix')).toContain('the newer TASK-1 is now TASK-3');
  expect((await owner.tasks()).map(({ id, title, status }) => `${id} ${title} ${status}`)).toEqual([
    'TASK-3 Above completed',
    'TASK-1 First queued',
    'TASK-4 Earlier file queued',
    'TASK-2 Second queued',
  ]);
  expect([team.subjects().at(-1), team.git('status', '--short', KAI, SAGE)]).toEqual(['mended by lint (Owner)', '']);
});

test('a no-break space in a heading hides no task', async () => {
  const team = makeTeam({ files: { [SAGE]: '## Task\u00A01\u00A0: One\n\n##\u00A0Task\u00A02: Two\n' } });
  const owner = drive(team);
  expect((await owner.tasks()).map(({ id, title }) => `${id} ${title}`)).toEqual(['TASK-1 One', 'TASK-2 Two']);
});
