import { expect, test } from 'vitest';
import { drive } from '../support/in-process.ts';
import { makeTeam } from '../support/team.ts';

test('a hand edit that a hook refuses is not taken for the commit before it, which has the same message', async () => {
  const team = makeTeam();
  const owner = drive(team);
  owner.save('RULES.md', 'One\n');
  await owner.write();
  team.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho Not today; exit 1\n' });
  owner.save('RULES.md', 'One and two\n');
  await expect(owner.write()).rejects.toThrow('git commit failed');
  expect([team.git('show', 'HEAD:RULES.md'), team.read('RULES.md')]).toEqual(['One', 'One and two\n']);
});
