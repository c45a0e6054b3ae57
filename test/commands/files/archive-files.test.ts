import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { history } from '../../../src/commands/audit/history.ts';
import { search } from '../../../src/commands/audit/search.ts';
import { latestLogs } from '../../../src/commands/board/logs.ts';
import { show } from '../../../src/commands/board/show.ts';
import { archive } from '../../../src/commands/files/archive.ts';
import { sync } from '../../../src/commands/files/sync.ts';
import { comment } from '../../../src/commands/tasks/comment.ts';
import { reopen } from '../../../src/commands/tasks/reopen.ts';
import { tidyUp } from '../../../src/engine/heartbeat/tidy-up.ts';
import { inProcess } from '../../support/runtime.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

const QUEUE = 'queues/sage/TASK_QUEUE.md';
const done = (n: number, at = '2020-03-01') => `## TASK-${n}: Job ${n}\n\nStatus: done\nCompleted At: ${at}\n\n`;
const logOf = (n: number) => `logs/sage/2020-03-${String(n).padStart(2, '0')}T100000Z-TASK-${n}-work-abc123.log`;
const filesOf = (n: number) => ({
  [logOf(n)]: `Said: walrus ${n}\n`,
  [`workspace/TASK-${n}-progress.md`]: `Checkpoint of walrus ${n}`,
  [`workspace/TASK-${n}-review.md`]: `Review of walrus ${n} ✓\r\n`,
  [`workspace/TASK-${n}/essay.md`]: 'Output\n',
});
const tracked = (root: string) => git(root, 'ls-files', 'logs/sage', 'workspace/TASK-*').split('\n');

function cloneOf(from: string, to: string, ...options: string[]) {
  git(from, 'clone', '--quiet', ...options, to);
  git(to, 'config', 'user.name', 'Owner');
  git(to, 'config', 'user.email', 'owner@example.invalid');
  return to;
}

async function expectFound(root: string, n: number) {
  const { run } = inProcess(root);
  const id = `TASK-${n}`;
  expect(await run(show, { id })).toMatchObject({
    checkpoint: `Checkpoint of walrus ${n}`,
    feedback: `Review of walrus ${n} ✓\r\n`,
  });
  expect(await run(latestLogs, { of: id })).toEqual([
    { path: logOf(n), agent: 'sage', running: false, text: `Said: walrus ${n}\n` },
  ]);
  const { matches } = await run(search, { text: `walrus ${n}` });
  expect(matches.filter(({ task }) => task === id).map(({ kind }) => kind)).toEqual(['review', 'checkpoint', 'log']);
}

it('takes logs, checkpoint and review out of the tree, where they are still found, and a bundle holds them', async () => {
  const team = makeTeam({ files: { [QUEUE]: `${done(1)}## TASK-12: Open\n`, ...filesOf(1), ...filesOf(12) } });
  const { run } = inProcess(team.root);
  await run(archive, {});
  expect(team.subjects().at(-1)).toMatch(/^TASK-1: archived/);
  expect(tracked(team.root).sort()).toEqual(['workspace/TASK-1/essay.md', ...Object.keys(filesOf(12))].sort());
  expect(existsSync(join(team.root, logOf(1)))).toBe(false);
  await expectFound(team.root, 1);
  expect((await run(latestLogs, { of: 'sage' })).map(({ path }) => path)).toEqual([logOf(1), logOf(12)]);

  git(team.root, 'bundle', 'create', '--quiet', '../team.bundle', 'HEAD', '--branches', '--tags');
  await expectFound(cloneOf(team.root, join(team.root, '../restored'), '../team.bundle'), 1);
  const shallow = cloneOf(team.root, join(team.root, '../shallow'), '--depth=1', `file://${team.root}`);
  expect((await inProcess(shallow).run(show, { id: 'TASK-1' })).checkpoint).toContain('git fetch --unshallow');
});

it('brings the checkpoint and review back with a task that is reopened', async () => {
  const team = makeTeam({ files: { [QUEUE]: done(1), ...filesOf(1) } });
  const { run } = inProcess(team.root);
  await run(archive, {});
  await run(reopen, { id: 'TASK-1', reason: 'It leaks' });
  expect(team.read('workspace/TASK-1-progress.md')).toBe('Checkpoint of walrus 1');
  expect(team.read('workspace/TASK-1-review.md')).toMatch(/walrus 1.*It leaks/s);
  expect((await run(search, { text: 'walrus' })).matches).toHaveLength(3);
});

it('takes out at a heartbeat what an earlier archiving left, but for a file that history lacks as it is', async () => {
  const team = makeTeam({
    files: { 'queues/sage/archive/2020-03.md': done(1) + done(2), ...filesOf(1), ...filesOf(2) },
  });
  writeFiles(team.root, { [logOf(2)]: 'A note of mine\n' });
  expect(await tidyUp(inProcess(team.root).runtime)).toEqual([expect.stringMatching(/^5 files of archived tasks/)]);
  expect(tracked(team.root)).toEqual([logOf(2), 'workspace/TASK-1/essay.md', 'workspace/TASK-2/essay.md']);
  expect(team.read(logOf(2))).toBe('A note of mine\n');
  await expectFound(team.root, 1);
});

it('loses none when two clones archive, and then sync', async () => {
  const queue = done(1) + done(2, '2099-01-01');
  const team = makeTeam({ files: { [QUEUE]: queue, ...filesOf(1), ...filesOf(2) } });
  const remote = join(team.root, '../remote.git');
  git(team.root, 'clone', '--quiet', '--bare', '.', remote);
  git(team.root, 'remote', 'add', 'origin', remote);
  git(team.root, 'push', '--quiet', '-u', 'origin', 'HEAD');
  const other = cloneOf(team.root, join(team.root, '../other'), remote);
  await inProcess(team.root).run(archive, { olderThan: '1d' });
  await inProcess(other).run(archive, {});
  for (const root of [team.root, other, team.root]) await inProcess(root).run(sync, {});
  expect(tracked(team.root)).toEqual(['workspace/TASK-1/essay.md', 'workspace/TASK-2/essay.md']);
  for (const n of [1, 2]) await expectFound(team.root, n);
});

it("gives a task's history as the branch has it, after new commits, a reset and a loss of part of the cache", async () => {
  const team = makeTeam({ files: { [QUEUE]: '## TASK-1: One\n\n## TASK-700: Far\n' } });
  const { run } = inProcess(team.root);
  const events = async () => (await run(history, { id: 'TASK-700' })).events.length;
  const first = await events();
  for (const id of ['TASK-700', 'TASK-1', 'TASK-700']) {
    await run(comment, { id, text: 'A word' });
    await events();
  }
  expect(await events()).toBe(first + 2);
  rmSync(join(team.root, '.crewtab/cache/commits%201.json'));
  expect(await events()).toBe(first + 2);
  git(team.root, 'reset', '--quiet', '--hard', 'HEAD^');
  expect(await events()).toBe(first + 1);
});
