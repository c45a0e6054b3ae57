import { expect, test } from 'vitest';
import { lint } from '../../src/commands/files/lint.ts';
import { pause } from '../../src/commands/sessions/pause.ts';
import { dispatch } from '../../src/engine/commands/dispatch.ts';
import { drive } from '../support/in-process.ts';
import { makeTeam } from '../support/team.ts';

const PAUSES = 'records/pauses.md';

test('a pause outlasts the loss of its table’s head, and lint names a row that cannot be read', async () => {
  const team = makeTeam();
  const owner = drive(team);
  await owner.add('sage', 'Write');
  await owner.run(pause);
  const whole = team.read(PAUSES);
  for (const lost of [/\| ---.*\n/, /\| scope.*\n/, /^.*--- \|\n/s]) {
    owner.save(PAUSES, `\uFEFF${whole.replace(lost, '').replaceAll('\n', '\r\n')}`);
    await expect(owner.run(dispatch, { agent: 'sage' })).rejects.toThrow('The team is paused');
  }

  owner.save(PAUSES, whole.replace('| team', '| teem'));
  owner.save('records/blockers.md', '| TASK-1 | ask Bob |\n');
  expect(await owner.run(lint)).toMatchObject([
    { path: 'records/blockers.md', line: 1, severity: 'error' },
    { path: PAUSES, line: 5, message: "this row's scope cannot be read" },
  ]);
  expect((await team.run('doctor')).stdout).toContain(`${PAUSES}:5`);
});
