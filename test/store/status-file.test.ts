import { join } from 'node:path';
import { remark } from 'remark';
import { expect, test } from 'vitest';
import { sync } from '../../src/commands/files/sync.ts';
import { heartbeat } from '../../src/engine/commands/heartbeat.ts';
import { STATUS_MARK, writeStatusPage } from '../../src/format/status-page.ts';
import { transact } from '../../src/store/write/transact.ts';
import { crewtabFor } from '../../src/task/actor.ts';
import { taskFields } from '../../src/task/task.ts';
import { drive } from '../support/in-process.ts';
import { git, scratch, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

const OLD = '## TASK-1: Long done\n\n- **Status**: completed\n- **Completed At**: 2020-01-05T10:00:00Z\n';

/** A commit of crewtab's own that changes the state. */
const addAsCrewtab = (root, title) =>
  transact(root, async (tx) => {
    await tx.add('kai', { title });
    await tx.commit({ actor: crewtabFor('kai'), what: 'added' });
  });

test('STATUS.md follows the work, and idle heartbeats commit nothing for it', async () => {
  const team = makeTeam({ work: 'crewtab block "$CREWTAB_TASK" --reason "No key"' });
  const owner = drive(team);
  const expectIdle = async () => {
    const head = team.git('rev-parse', 'HEAD');
    for (const agent of ['sage', 'kai', 'morgan']) await owner.run(heartbeat, { agent });
    expect([team.git('rev-parse', 'HEAD'), team.git('status', '--porcelain')]).toEqual([head, '']);
  };
  await expectIdle();
  await owner.add('sage', 'Publish');
  await owner.add('kai', 'Announce', { dependsOn: ['TASK-1'] });
  await team.runUntilIdle();
  await team.runUntilIdle();
  const page = team.git('show', 'HEAD:STATUS.md');
  expect(page).toContain('- TASK-1 (sage) is blocked: No key — `crewtab unblock TASK-1`');
  expect(page).toMatch(/```mermaid\n.*T1 --> T2/s);
  await expectIdle();
  await owner.add('kai', 'Follow up', { dependsOn: ['TASK-1'] });
  await expectIdle();
});

test("the manager's heartbeat archives tasks by age, and they still count", async () => {
  const fresh = `## TASK-2: Just done\n\n- **Status**: completed\n- **Completed At**: ${new Date().toISOString()}\n`;
  const team = makeTeam({ files: { 'queues/sage/TASK_QUEUE.md': `${OLD}\n${fresh}` } });
  const owner = drive(team);
  expect((await owner.run(heartbeat, { agent: 'sage' })).changes).toEqual([]);
  expect((await owner.run(heartbeat, { agent: 'morgan' })).changes).toEqual(['TASK-1: archived (morgan)']);
  expect(await owner.states()).toEqual(['TASK-2 sage completed']);
  expect(team.read('STATUS.md')).toContain('(queues/sage/TASK_QUEUE.md) | 0 | 0 | 0 | 0 | 2 |');
  expect((await owner.run(heartbeat, { agent: 'morgan' })).changes).toEqual([]);
});

test("a person's STATUS.md is left alone, an ignored one is not made, and an edit to crewtab's is kept in git", async () => {
  const team = makeTeam();
  drive(team);
  team.write({ '.gitignore': 'STATUS.md\n' });
  await addAsCrewtab(team.root, 'First');
  expect(team.read('STATUS.md')).toBe('');
  team.write({ '.gitignore': '', 'STATUS.md': '# Our roadmap\n' });
  await addAsCrewtab(team.root, 'Second');
  expect([team.read('STATUS.md'), team.git('ls-files', 'STATUS.md')]).toEqual(['# Our roadmap\n', '']);
  team.write({ 'STATUS.md': `${STATUS_MARK}\nMy note\n` });
  await addAsCrewtab(team.root, 'Third');
  expect(team.git('show', 'HEAD~:STATUS.md')).toContain('My note');
  expect(team.git('show', 'HEAD:STATUS.md')).toContain('Third');
});

test('only the host writes it, and an edit to it on the remote does not hold up sync', async () => {
  const team = makeTeam();
  const host = drive(team);
  const [remote, guest] = ['remote.git', 'guest'].map((name) => join(scratch(), name));
  git(team.root, 'clone', '--bare', '.', remote);
  team.git('remote', 'add', 'origin', remote);
  await host.run(sync, { takeHost: true });
  await addAsCrewtab(team.root, 'First');
  await host.run(sync);
  git(team.root, 'clone', remote, guest);
  await addAsCrewtab(guest, 'From the guest');
  expect(git(guest, 'show', 'HEAD:STATUS.md')).toMatch(/First$/);
  writeFiles(guest, { 'STATUS.md': team.read('STATUS.md').replace('First', 'Edited') });
  git(guest, '-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', 'commit', '-am', 'Edit the page');
  await drive(team, guest).run(sync);
  await addAsCrewtab(team.root, 'Second');
  expect(await host.run(sync)).toMatchObject({ pulled: true, pushed: true });
  await addAsCrewtab(team.root, 'Third');
  expect(team.read('STATUS.md')).toMatch(/From the guest.*Third/s);
});

test('titles stay text in the lists and in the graph, and 2,500 tasks give a short page', () => {
  const title = '"] --> x ``` <img src=x> [a](b)*c*&lt;$$';
  const tasks = Array.from({ length: 2500 }, (_, n) => ({
    ...taskFields.parse({ title, status: n === 0 ? 'in-progress' : 'blocked', dependsOn: [`TASK-${n || 2}`] }),
    id: `TASK-${n + 1}`,
    agent: 'sage',
  }));
  const page = writeStatusPage({ agents: ['sage'], tasks, statusOf: () => 'blocked', archived: new Map(), needs: [] });
  const { children } = remark().parse(page);
  const [item] = children.find(({ type }) => type === 'list').children;
  expect(item.children[0].children.slice(1)).toMatchObject([{ type: 'text', value: ` (sage, in-progress): ${title}` }]);
  const graph = children.find(({ lang }) => lang === 'mermaid').value;
  const labels = [...graph.matchAll(/<br>([\w #;.,-]*)"\]$/gm)].map(([, label]) =>
    label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code)),
  );
  expect(labels).toEqual(Array(40).fill(title.replace(/\$$/, '\u200B$')));
  expect(graph.match(/style T\d+/g)).toEqual(['style T1', 'style T2']);
  expect(page).toContain('The most urgent 40 of 2500 are drawn.');
});
