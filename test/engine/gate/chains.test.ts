import { expect, test } from 'vitest';
import { done } from '../../../src/commands/tasks/done.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { readNextTask } from '../../../src/schedule/chains.ts';
import { gateTeam } from './scenes.ts';

const OWNER = { kind: 'owner' };

test('an entry may be typed in several ways', () => {
  for (const entry of ['kai: Check: it', '**Kai**: Check: it', '**kai:** Check: it', '@kai — Check: it']) {
    expect(readNextTask(entry), entry).toEqual({ target: 'kai', title: 'Check: it', description: '' });
  }
});

test("follow-ups are created once, in the parent's commit, and a chain that feeds itself ends", async () => {
  const team = gateTeam({
    settings: {
      review: 'none',
      chains: { coder: { qa: 'Test {{parent_task_id}}' }, qa: { sage: 'Mend {{parent_task_id}}' } },
    },
    roles: { sage: { role: 'coder' }, kai: { role: 'QA' } },
  });
  await team.ok('add', 'sage', 'Pay $& {{parent_task_id}}', '--next-task', 'riley: Read {{parent_title}}\nAll of it');
  await expect(team.add('sage', 'Typo', { nextTask: 'rily: Read' })).rejects.toThrow('Did you mean riley?');
  await team.beat();
  const made = async () =>
    (await team.all()).map(({ id, agent, title, parent }) => `${id} ${agent} ${title} < ${parent}`).sort();
  const expected = [
    'TASK-1 sage Pay $& {{parent_task_id}} < null',
    'TASK-2 riley Read Pay $& {{parent_task_id}} < TASK-1',
    'TASK-3 kai Test TASK-1 < TASK-1',
    'TASK-4 sage Mend TASK-3 < TASK-3',
  ];
  expect(await made()).toEqual(expected);
  expect((await team.get(2)).description).toBe('All of it');
  expect(team.git('log', '--format=%s', '-S## TASK-3')).toBe('TASK-1: completed (sage), adds TASK-2, TASK-3');

  team.retype('queues/sage/TASK_QUEUE.md', 'completed', 'queued');
  await team.as(OWNER, edit, { id: 'TASK-1', clear: 'next-tasks' });
  await team.as(OWNER, done, { id: 'TASK-1' });
  expect(await made()).toEqual(expected);
});

test('a task completed in the file gets its follow-ups, and one that names nobody is escalated', async () => {
  const team = gateTeam({ settings: { chains: { sage: { kai: 'Check it' }, saeg: { kai: 'Never' } } } });
  await team.ok('pause');
  team.write({
    'queues/sage/TASK_QUEUE.md': `## TASK-1: Begun\n\n- Status: completed\n- Started At: 2026-01-01\n- Next Tasks:\n  - riley: Read it\n  - tell someone\n\n## TASK-2: Old\n\n- Status: completed\n`,
  });
  await team.beat();
  const head = team.head();
  expect((await team.run('lint')).stdout).toContain('no agent or role "saeg"');
  expect(team.head()).toBe(head);
  expect((await team.get(1)).nextTasks).toEqual([
    'riley: Read it → TASK-3',
    'tell someone → TASK-4',
    'kai: Check it → TASK-5',
  ]);
  expect(await team.get(4)).toMatchObject({ agent: 'morgan', status: 'blocked', title: 'tell someone' });
  expect(await team.all()).toHaveLength(5);
  expect((await team.json('status')).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringMatching(/^crewtab.yaml:\d+: .*"saeg"/) }),
  );
  expect(team.notices()).toEqual([expect.stringMatching(/^ESCALATION: morgan TASK-4/)]);
});
