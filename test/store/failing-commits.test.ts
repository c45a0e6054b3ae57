import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeTeam } from '../support/team.ts';

test('while commits fail, a message is paid for once, not at every heartbeat', async () => {
  const team = makeTeam();
  await team.ok('tell', 'sage', 'Hello');
  const hook = join(team.root, '.git/hooks/pre-commit');
  writeFileSync(hook, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  for (let beat = 0; beat < 3; beat++) await team.run('heartbeat', 'sage');
  expect(team.calls()).toHaveLength(1);

  rmSync(hook);
  await team.ok('heartbeat', 'sage');
  expect([team.sessions(), await team.json('inbox', 'sage')]).toMatchObject([[], [{ triaged: 'yes' }]]);
});
