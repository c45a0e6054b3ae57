import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../src/commands/files/sync.ts';
import { transact } from '../../src/store/write/transact.ts';
import { crewtabFor } from '../../src/task/actor.ts';
import { drive } from '../support/in-process.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

test("beside code, sync goes past a guest's own STATUS.md and its edits to the host's, and loses neither", async () => {
  const team = makeTeam({ settings: { sync: true }, files: { 'src/a.js': '' } });
  const [remote, clone] = ['remote.git', 'laptop'].map((name) => join(team.out, name));
  const host = drive(team);
  git(team.out, 'init', '--bare', '-b', 'main', remote);
  team.git('remote', 'add', 'origin', remote);
  await host.run(sync, { takeHost: true });
  git(team.out, 'clone', '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', remote, clone);
  const page = () => readFileSync(join(clone, 'STATUS.md'), 'utf8');
  const round = async (title, typed) => {
    await transact(team.root, async (tx) => {
      await tx.add('sage', { title, status: 'in-progress' });
      await tx.commit({ actor: crewtabFor('sage'), what: 'added' });
    });
    await host.run(sync);
    writeFiles(clone, { 'STATUS.md': typed });
    await drive(team, clone).run(sync);
    await host.run(sync);
    expect([page(), git(clone, 'status', '--short')]).toEqual([team.read('STATUS.md'), '']);
    expect(page()).toContain(title);
  };
  await round('First', '# My own\n');
  await round('Second', page().replace('First', 'Edited'));
  const aside = team.git('ls-files', 'STATUS.md.*');
  expect(team.read(aside)).toBe('# My own\n');
  expect(team.git('log', '-p', '--full-history', '--', 'STATUS.md')).toContain('Edited');
});
