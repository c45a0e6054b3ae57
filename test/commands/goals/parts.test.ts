import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diff } from '../../../src/commands/board/diff.ts';
import { plan } from '../../../src/commands/goals/plan.ts';
import { propose } from '../../../src/commands/goals/propose.ts';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { comment } from '../../../src/commands/tasks/comment.ts';
import { revert } from '../../../src/commands/tasks/revert.ts';
import { APPROVE, DONE, gateTeam } from '../../engine/gate/scenes.ts';
import { scene } from '../../engine/triage/scene.ts';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';

const id = 'TASK-1';
const project = { files: { 'price.txt': '1\n' } };
const STEP = '## STEP-1: Price\n\n- **Agent**: sage\n- **Verify**: test -f price.txt\n';

test('a comment on a goal reaches a part at work and one that is submitted, before either is merged', async () => {
  const team = steppedTeam({ project });
  await team.owner(plan, { text: 'Refunds' });
  await team.owner(propose, { id, plan: STEP });
  await team.owner(approve, { id });
  const script = `echo 2 > price.txt; echo yes > "$OUT/began"; while [ ! -e "$OUT/go" ]; do sleep 0.05; done`;
  const working = team.work('TASK-2', `${script}; ${DONE} 2> "$OUT/refusal" || ${DONE}`);
  await until(() => existsSync(join(team.out, 'began')));
  await team.owner(comment, { id, text: 'In euros' });
  writeFiles(team.out, { go: '' });
  expect(await working).toMatchObject({ status: 'in-review' });
  expect(team.readOut('refusal')).toMatch(/A comment on its goal TASK-1.*In euros/s);

  await team.owner(comment, { id, text: 'Wait, make it 3' });
  expect(await team.gate('TASK-2')).toMatchObject({
    status: 'queued',
    returned: expect.stringMatching(/More was said/),
  });
  expect(git(team.site, 'show', 'main:price.txt')).toBe('1');
  await team.work('TASK-2', `echo 3 > price.txt; ${DONE}`);
  expect(await team.gate('TASK-2')).toMatchObject({ status: 'completed' });
});

test('the reviewer and the closing session are told of the goal and its parts, and diff and revert know them', async () => {
  const team = gateTeam({
    project,
    work: `crewtab add sage "The rest" --depends-on TASK-1; echo 2 > price.txt; ${DONE} --noticed "No tax"`,
    review: APPROVE,
    plan: 'crewtab block TASK-1 --reason "Seen enough"',
  });
  const owner = (command, input) => team.as({ kind: 'owner' }, command, input);
  await owner(plan, { text: 'Refunds' });
  await owner(propose, { id, plan: `${STEP}\n## Notes\n\nLeave the API alone.\n` });
  await owner(approve, { id, note: 'In euros' });
  await team.beat();
  await team.beat();
  expect(team.readOut('prompt-review-TASK-2')).toMatch(/goal TASK-1: Refunds.*Leave the API alone.*In euros/s);
  const merged = git(team.site, 'rev-parse', 'main').slice(0, 12);
  expect(team.readOut('prompt-plan-TASK-1')).toMatch(
    new RegExp(`as ${merged}\\n.*proves nothing.*noticed: No tax`, 's'),
  );
  expect(await team.get(3)).toMatchObject({ title: 'The rest', partOf: null });
  expect((await owner(diff, { id })).patch).toContain('-1\n+2');
  await expect(owner(revert, { id, reason: 'No' })).rejects.toThrow(/it is a goal.*in this order: TASK-2/s);
});

test('a task that a part adds is a part, and none may be outside the budget', async () => {
  const team = steppedTeam();
  await team.owner(plan, { text: 'Refunds', budget: 20 });
  await team.owner(propose, { id, plan: STEP });
  await team.owner(approve, { id });
  const refused = ['--repeat daily', '--depends-on TASK-1'].map(
    (flag) => `crewtab add sage More ${flag} 2>> "$OUT/no"`,
  );
  await team.work('TASK-2', [...refused, 'crewtab add sage "The rest"'].join('; '));
  expect(await team.get('TASK-3')).toMatchObject({ title: 'The rest', partOf: id });
  expect(team.readOut('no')).toMatch(/outlast the budget of TASK-1.*outside its budget/s);
});

test("what the manager adds at a part's request is a part", async () => {
  const team = scene({ work: 'crewtab request kai Logs; crewtab request kai Keys --for TASK-2' });
  await team.as('owner', plan, { text: 'Refunds' });
  await team.as('owner', propose, { id, plan: STEP });
  await team.as('owner', approve, { id });
  await team.ok('pause', 'morgan');
  await team.ok('pause', 'kai');
  await team.ok('dispatch', 'sage');
  await team.quiet();
  await team.ok('tell', 'morgan', 'Tidy up');
  await team.ok('resume', 'morgan');
  const adding = (title, more = {}) => ({ type: 'add', agent: 'kai', title, ...more });
  await team.beat('morgan', adding('Logs'), adding('Make keys', { for: 'TASK-2' }), adding('Tidy up'));
  const added = await Promise.all([3, 4, 5].map((number) => team.task(`TASK-${number}`)));
  expect(added.map(({ partOf }) => partOf)).toEqual([id, id, null]);
});
