import { expect, test } from 'vitest';
import { unblock } from '../../src/commands/tasks/unblock.ts';
import { drive, SAGE } from '../support/in-process.ts';
import { makeTeam } from '../support/team.ts';

test('unblock ends the wait for a retry, and keeps a date that the owner set', async () => {
  const owner = drive(makeTeam());
  const notBefore = '2099-01-01T00:00:00Z';
  const fields = `- **Status**: blocked\n- **Blocked Reason**: No key\n- **Not Before**: ${notBefore}\n`;
  owner.save(SAGE, `## TASK-1: Announce\n${fields}\n## TASK-2: Retry\n${fields}- **Strikes**: 1\n`);
  expect(await owner.run(unblock, { id: 'TASK-1' })).toMatchObject({ status: 'queued', notBefore });
  expect(await owner.run(unblock, { id: 'TASK-2' })).toMatchObject({ status: 'queued', notBefore: null, strikes: 0 });
});
