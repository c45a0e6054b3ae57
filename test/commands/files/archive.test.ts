import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tidyUp } from '../../../src/engine/heartbeat/tidy-up.ts';
import { openSession, removeSession } from '../../../src/store/local/sessions.ts';
import { DAY, timestamp } from '../../../src/task/time.ts';
import { projectAt, savingFor, taskIn } from '../../forge/site.ts';
import { inProcess } from '../../support/runtime.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';

const QUEUE = 'queues/sage/TASK_QUEUE.md';
const done = (n: number, at: string) => `## TASK-${n}: Job ${n}\n\nStatus: done\nCompleted At: ${at}\n\n`;

it('moves finished tasks to their month, where they still count', async () => {
  const first = `${done(1, '2020-03-31T23:00:00Z')}Owner: me\n\n\`\`\`\n## TASK-9: an example\n\`\`\`\n`;
  const open = '## TASK-5: Next\n\nDepends On: TASK-1\n';
  const queue = `# Sage\n\n${first}\n${done(2, '2020-04-01')}## TASK-3: Ticked ✅\n\n${done(4, '2020-04-02')}${open}`;
  const team = makeTeam({ files: { [QUEUE]: queue } });
  const details = { project: null, engine: null, budgetUsd: 0, attempt: 1, resumed: false };
  const held = openSession(team.root, {
    ...details,
    mode: 'gate',
    agent: 'sage',
    task: 'TASK-4',
    startedAt: timestamp(0),
  });

  expect((await team.json('archive', '--older-than', '30d')).map(({ id }) => id)).toEqual(['TASK-1', 'TASK-2']);
  expect(team.read('queues/sage/archive/2020-03.md')).toContain(first);
  expect(team.subjects().at(-1)).toMatch(/^TASK-1, TASK-2: archived/);
  removeSession(team.root, held.session.id);
  held.lock.release();

  await team.ok('archive');
  expect(team.read(QUEUE)).toBe(`# Sage\n\n${open}`);
  expect(await team.task('TASK-3')).toMatchObject({ status: 'completed', path: expect.stringContaining('/archive/') });
  await team.runUntilIdle();
  expect((await team.task('TASK-5')).status).toBe('completed');
});

it('tidies up by age, once a day, and never removes unmerged work', async () => {
  const now = Date.now();
  const queue = `${done(1, '2020-01-01')}${done(2, '2020-01-01')}${done(3, timestamp(now - 6.5 * DAY))}## TASK-4: Undated\nStatus: done\n\n## TASK-5: Open\n`;
  const team = makeTeam({ project: {}, files: { [QUEUE]: queue } });
  const checkout = (n: number) => join(team.root, `.crewtab/worktrees/site/TASK-${n}`);
  for (const n of [1, 2, 5])
    await taskIn(projectAt(team.site), checkout(n), savingFor(`TASK-${n}`, { workId: null })).open();
  writeFiles(checkout(2), { 'unsaved.txt': 'work' });
  team.write({ '.crewtab/transcripts/a.jsonl': '{}' });
  const warnings: string[] = [];
  const tidyAfter = async (days: number) => {
    const { runtime, warnings: heard } = inProcess(team.root, { now: () => now + days * DAY });
    const made = await tidyUp(runtime);
    warnings.push(...heard);
    return made.map((message) => message.split('\n')[0]);
  };

  expect(await tidyAfter(0)).toEqual(['TASK-1, TASK-2: archived (morgan)']);
  expect(await tidyAfter(0.9)).toEqual([]);
  expect(await tidyAfter(1)).toEqual(['TASK-3: archived (morgan)']);
  expect(team.read('.crewtab/transcripts/a.jsonl')).toBe('{}');
  expect(await tidyAfter(15)).toEqual(['TASK-4: archived (morgan)']);
  expect(team.read('.crewtab/transcripts/a.jsonl')).toBe('');
  expect([1, 2, 5].map((n) => existsSync(checkout(n)))).toEqual([false, false, true]);
  expect(git(team.site, 'show', 'crewtab/TASK-2:unsaved.txt')).toBe('work');
  expect(warnings).toEqual([]);
});
