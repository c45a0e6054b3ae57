import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

const QUEUE = 'queues/sage/TASK_QUEUE.md';
const twenty = Array.from({ length: 20 }, (_, n) => `number ${n}`);

test('twenty parallel adds and twenty parallel comments are all kept, a commit each', async () => {
  const team = makeTeam();
  const added = await Promise.all(twenty.map((title) => team.json('add', 'sage', title)));
  await Promise.all(twenty.map((text) => team.ok('comment', 'TASK-1', text)));
  expect(new Set(added.map(({ id }) => id)).size).toBe(20);
  expect((await team.json('list')).map(({ title }) => title).sort()).toEqual(twenty.toSorted());
  expect((await team.task('TASK-1')).comments.map(({ text }) => text).sort()).toEqual(twenty.toSorted());
  expect([team.subjects().length, team.git('status', '--porcelain')]).toEqual([41, '']);
});

test("a transition commits the hand edit first, changes only its own lines, and leaves the user's staged files", async () => {
  const team = makeTeam();
  const typed =
    '# Mine\r\n\r\n## TASK-1: One\r\n\r\n* Status: todo\r\n* Mood: hopeful\r\n\r\n<!-- keep -->\r\n\r\n## TASK-2: Two\r\n';
  team.write({ [QUEUE]: typed, 'notes.txt': 'staged' });
  team.git('add', 'notes.txt');
  await team.ok('cancel', 'TASK-1');
  expect(team.subjects()).toEqual(['Start', 'TASK-1, TASK-2: edited by hand (Owner)', 'TASK-1: cancelled (Owner)']);
  expect(team.read(QUEUE).replace(/\* Completed At: .*\r\n/, '')).toBe(typed.replace('todo', 'cancelled'));
  expect(team.git('status', '--porcelain')).toBe('A  notes.txt');
});

test('a commit that a hook refuses in silence leaves the files as they were', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'One');
  const before = team.read(QUEUE);
  team.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  for (const args of [
    ['cancel', 'TASK-1'],
    ['add', 'kai', 'In a new file'],
  ]) {
    expect(await team.run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing was changed') });
  }
  expect([team.read(QUEUE), team.git('status', '--porcelain')]).toEqual([before, '']);
});

test('the ID of a deleted task is not given out again, with the cache or without', async () => {
  const team = makeTeam({ files: { [QUEUE]: '# Queue\n\n## TASK-1: Stays\n\n## TASK-7: Goes\n' } });
  team.write({ [QUEUE]: '# Queue\n\n## TASK-1: Stays\n' });
  team.git('commit', '-am', 'Drop a task');
  rmSync(join(team.root, '.crewtab'), { recursive: true, force: true });
  expect((await team.json('add', 'kai', 'New')).id).toBe('TASK-8');
});

test('a bad task is named with an example and left alone, while the others go on', async () => {
  const bad = '## TASK-2: Undecided\n\n- **Status**: maybe\n';
  const team = makeTeam({ files: { [QUEUE]: `## TASK-1: Before\n\n${bad}\n## TASK-3: After\n` } });
  const said = /queues\/sage\/TASK_QUEUE.md:5:\d+: TASK-2 has an unknown status "maybe"\n.*\n {2}Example: /;
  const list = await team.run('list', '--json');
  expect([list.code, JSON.parse(list.stdout).length, list.stderr]).toEqual([0, 2, expect.stringMatching(said)]);
  expect(await team.run('lint')).toMatchObject({ code: 1, stdout: expect.stringMatching(said) });
  await team.runUntilIdle();
  await team.runUntilIdle();
  expect(team.calls().filter((call) => call.startsWith('work'))).toEqual([
    'work sage TASK-1 opus',
    'work sage TASK-3 opus',
  ]);
  expect(team.read(QUEUE)).toContain(bad);
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringMatching(/unknown status "maybe"/) }),
  );
});

test('a bad setting or role is named with its line and no stack trace, and starts nothing', async () => {
  const team = makeTeam({
    files: { [QUEUE]: '## TASK-1: One\n', 'agents/sage.md': '---\nname: sage\nlevel: boss\n---\n' },
  });
  expect((await team.run('heartbeat', 'sage')).stderr).toMatch(/^agents\/sage.md:3:\d+: [\s\S]*Example/);
  team.write({ 'crewtab.yaml': 'agents: [sage]\nlimits:\n  sesions: 2\n' });
  const { code, stderr } = await team.run('heartbeat', 'sage');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^crewtab.yaml:3:3: [\s\S]*sessions[\s\S]*Example/)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(team.calls()).toEqual([]);
});

test('a save that lands while crewtab commits is not taken for its own, and neither is lost', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'One');
  const saved = `${team.read(QUEUE)}\nA note from an older copy.\n`;
  writeFiles(team.out, { saved });
  // As a formatter does, it stages the file again.
  const hook = `#!/bin/sh\n[ -e '${team.out}/saved' ] && mv '${team.out}/saved' ${QUEUE} && git add ${QUEUE}\nexit 0\n`;
  writeFileSync(join(team.root, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  expect(await team.run('add', 'sage', 'Two')).toMatchObject({ code: 0, stderr: '' });
  expect(team.git('show', `HEAD:${QUEUE}`)).toContain('TASK-2: Two');
  expect(team.git('show', `HEAD:${QUEUE}`)).not.toContain('older copy');
  expect([team.subjects().length, team.read(QUEUE), team.git('diff', '--cached')]).toEqual([3, saved, '']);
  await team.ok('add', 'sage', 'Three');
  expect((await team.json('list')).map(({ title }) => title)).toEqual(['One', 'Two', 'Three']);
  expect(team.read(QUEUE)).toContain('A note from an older copy.');
});

test("the user's settings for git log hide no notice", async () => {
  const team = makeTeam();
  team.git('config', 'grep.patternType', 'fixed');
  team.git('config', 'color.ui', 'always');
  await team.ok('add', 'sage', 'One');
  await team.ok('block', 'TASK-1', '--reason', 'No key');
  expect((await team.json('status')).notices).toMatchObject([{ text: expect.stringContaining('No key') }]);
});

test('a restriction that the runner cannot enforce is named at its line', async () => {
  const team = makeTeam({ roles: { sage: { description: 'Writes', tools: 'Read', tool_budget: 10 } } });
  expect((await team.run('lint')).stdout).toMatch(
    /^agents\/sage.md:4:1: .*tools[\s\S]*^agents\/sage.md:5:1: .*tool_budget/m,
  );
});

test("a typed `Project: none` keeps a task out of the team's only project", async () => {
  const team = makeTeam({ project: {}, files: { [QUEUE]: '## TASK-1: One\n\n- **Project**: None\n' } });
  await team.runUntilIdle();
  expect([team.read('workspace/TASK-1/TASK-1.txt'), git(team.site, 'ls-files')]).toEqual(['TASK-1\n', 'README.md']);
});
