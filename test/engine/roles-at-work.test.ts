import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign } from '../../src/commands/tasks/assign.ts';
import { teamState } from '../../src/rules/state/team-state.ts';
import { planStarts } from '../../src/schedule/plan.ts';
import { openView } from '../../src/store/read/view.ts';
import { PACKAGE_ROOT } from '../support/scratch.ts';
import { gateTeam } from './gate/scenes.ts';

async function planned(root: string): Promise<string[]> {
  const state = teamState(await openView(root), Date.now());
  return planStarts({ ...state, shortage: null }, state.settings.agents).map(
    ({ mode, agent, task }) => `${mode} ${agent} ${task.id}`,
  );
}

const queueOf = (fields: string) => [1, 2, 3, 4].map((n) => `## TASK-${n}: Work\n\n${fields}\n`).join('\n');

test.each([
  ['work pax', '- **Status**: queued'],
  ['review riley', '- **Status**: in-review\n- **Checked Commit**: abc\n- **Review Tier**: 2'],
])('the starter team fills its three sessions with %s', async (session, fields) => {
  const roles = ['morgan', 'riley', 'pax', 'sage', 'quinn', 'kai'].map((name) => `agents/${name}.md`);
  const starter = ['crewtab.yaml', ...roles].map((path) => [path, readFileSync(join(PACKAGE_ROOT, path), 'utf8')]);
  const team = gateTeam({ files: { ...Object.fromEntries(starter), 'queues/pax/TASK_QUEUE.md': queueOf(fields) } });
  expect(await planned(team.root)).toEqual([1, 2, 3].map((n) => `${session} TASK-${n}`));
});

test("a role's sessions stay within limits.wip", async () => {
  const team = gateTeam({ roles: { sage: { sessions: 3 } }, files: { 'queues/sage/TASK_QUEUE.md': queueOf('') } });
  expect(await planned(team.root)).toEqual(['work sage TASK-1', 'work sage TASK-2']);
});

test('a task for a role goes to whichever of its agents is free, until it is assigned to one', async () => {
  const team = gateTeam({ settings: { review: 'none' }, roles: { sage: { role: 'Coder' }, kai: { role: 'Coder' } } });
  expect(await team.add('coder', 'For either')).toMatchObject({ agent: 'sage', role: 'coder' });
  expect(await team.add('coder', 'For either too')).toMatchObject({ agent: 'kai' });
  await team.add('coder', 'For sage after all');
  await team.as({ kind: 'owner' }, assign, { id: 'TASK-3', agent: 'sage' });
  await team.ok('pause', 'sage');
  await team.runUntilIdle();
  expect(team.sessionsRun().sort()).toEqual(['work kai 1', 'work kai 2']);
  expect([await team.get(1), await team.get(3)]).toMatchObject([
    { agent: 'kai', status: 'completed' },
    { agent: 'sage', status: 'queued', role: null },
  ]);
  await expect(team.add('codr', 'Misspelt')).rejects.toThrow('Did you mean coder?');
});
