import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { until } from '../support/scratch.ts';
import { BIN, makeTeam } from '../support/team.ts';

test('words that start with a dash are text, while a mistyped option or folder is refused', async () => {
  const team = makeTeam();
  const added = await team.json('add', 'sage', '--force is ignored', '--priority', '1');
  expect(added).toMatchObject({ title: '--force is ignored', priority: 1 });
  await team.ok('comment', 'TASK-1', '- first point');
  expect(await team.json('plan', 'Refunds', '--budget', '1,000')).toMatchObject({ budgetUsd: 1000 });
  expect((await team.run('plan', 'Refunds', '--budget', '1,50')).code).toBe(2);
  expect((await team.task('TASK-1')).comments[0].text).toBe('- first point');
  expect((await team.run('comment', 'TASK-1', '--txet=two words')).code).toBe(2);
  expect(await team.run('-C', 'tema', 'cancel', 'TASK-1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('There is no folder'),
  });
});

test('logs --follow --json prints a line of JSON for each new piece of a log', async () => {
  const team = makeTeam();
  await team.ok('add', 'sage', 'One');
  const follower = spawn(process.execPath, [BIN, 'logs', '1', '--follow', '--json'], { cwd: team.root, env: team.env });
  let printed = '';
  follower.stdout.on('data', (data) => {
    printed += data;
  });
  await team.runUntilIdle();
  await until(() => printed.includes('Session End') && printed.endsWith('\n'), 'the log ends');
  const pieces = printed
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(pieces.map(({ text }) => text).join('')).toBe(team.read(pieces[0].path));
});
