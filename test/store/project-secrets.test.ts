import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { steppedTeam } from '../support/sessions-in-process.ts';

test("a value of the project's .env is refused before any job has run, also from a file that is new", async () => {
  const team = steppedTeam({ project: {} });
  writeFiles(team.site, { '.env': 'PAY_SECRET=abc123XYZvalue987\n' });
  await expect(team.add({ title: 'Use abc123XYZvalue987' })).rejects.toThrow('value of PAY_SECRET');
  writeFiles(team.site, { '.env.local': 'MAIL_TOKEN=qrs456UVWvalue321\n' });
  await expect(team.add({ title: 'Use qrs456UVWvalue321' })).rejects.toThrow('value of MAIL_TOKEN');
});
