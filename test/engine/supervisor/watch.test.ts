import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { HANG, hanging, isRunning, queuesFor } from '../../support/disasters.ts';
import { SAGE } from '../../support/in-process.ts';
import { until } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

test('a task that is cancelled in its file while the settings are broken stops once they are mended', async () => {
  const team = makeTeam({ files: queuesFor('sage'), work: HANG });
  await team.ok('heartbeat', 'sage');
  const { agent } = await hanging(team);
  const settings = team.read('crewtab.yaml');
  team.write({ 'crewtab.yaml': 'agents: [', [SAGE]: team.read(SAGE).replace('in-progress', 'cancelled') });
  // The supervisor gives no sign of a save that it cannot read.
  await sleep(2000);
  expect(isRunning(agent)).toBe(true);

  team.write({ 'crewtab.yaml': settings });
  await until(() => !isRunning(agent), 'the session ends');
  await team.quiet();
  expect((await team.task('TASK-1')).status).toBe('cancelled');
});
