import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../src/commands/files/sync.ts';
import { inbox } from '../../src/commands/inbox/inbox.ts';
import { tell } from '../../src/commands/inbox/tell.ts';
import { heartbeat } from '../../src/engine/commands/heartbeat.ts';
import { mergeInboxes, readInbox } from '../../src/format/inbox.ts';
import { drive } from '../support/in-process.ts';
import { git } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

test('a message that the host has read does not come back from a clone, and a new one arrives', async () => {
  const team = makeTeam();
  const [remote, clone] = ['remote.git', 'laptop'].map((name) => join(team.out, name));
  const host = drive(team);
  git(team.out, 'init', '--bare', '-b', 'main', remote);
  team.git('remote', 'add', 'origin', remote);
  await host.run(tell, { agent: 'sage', text: 'Old' });
  await host.run(sync, { takeHost: true });
  git(team.out, 'clone', '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', remote, clone);
  const laptop = drive(team, clone);
  await laptop.run(tell, { agent: 'sage', text: 'New' });
  await host.run(heartbeat, { agent: 'sage' });
  for (const side of [host, laptop, host]) await side.run(sync);
  const mail = await host.run(inbox, { agent: 'sage' });
  expect(mail.map(({ text, triaged }) => [text, triaged])).toEqual([
    ['Old', 'yes'],
    ['New', undefined],
  ]);
});

test.each([
  ['Old\n', '', 'Old\nNew\n', 'New'],
  ['Old\n', 'Old\nNew\n', '', 'New'],
  ['', 'Same\n', 'Same\r\nMore\r\n', 'Same\n\nMore'],
])('typed messages merge by line: %j, %j and %j', (base, host, guest, text) => {
  expect(readInbox(mergeInboxes('sage', { base, host, guest }))).toEqual([{ from: 'owner', at: null, text }]);
});
