import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { list } from '../../../src/commands/board/list.ts';
import { show } from '../../../src/commands/board/show.ts';
import { status } from '../../../src/commands/board/status.ts';
import { archive } from '../../../src/commands/files/archive.ts';
import { importTasks } from '../../../src/commands/files/import.ts';
import { mayGiveVerify } from '../../../src/commands/goals/may-give-verify.ts';
import { plan } from '../../../src/commands/goals/plan.ts';
import { propose } from '../../../src/commands/goals/propose.ts';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { add } from '../../../src/commands/tasks/add.ts';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { block } from '../../../src/commands/tasks/block.ts';
import { cancel } from '../../../src/commands/tasks/cancel.ts';
import { done } from '../../../src/commands/tasks/done.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { reject } from '../../../src/commands/tasks/reject.ts';
import { unblock } from '../../../src/commands/tasks/unblock.ts';
import { performReports } from '../../../src/engine/session/perform-reports.ts';
import { mergeClones } from '../../../src/format/queue/merge/merge-clones.ts';
import { teamState } from '../../../src/rules/state/team-state.ts';
import { planStarts } from '../../../src/schedule/plan.ts';
import { openView } from '../../../src/store/read/view.ts';
import { recordSpending } from '../../../src/store/records/records.ts';
import { transact } from '../../../src/store/write/transact.ts';
import { OWNER } from '../../../src/task/actor.ts';
import { timestamp } from '../../../src/task/time.ts';
import { scene } from '../../engine/triage/scene.ts';
import { formatOneTeam } from '../../support/format-1.ts';
import { until } from '../../support/scratch.ts';
import { BIN } from '../../support/team.ts';

const id = 'TASK-1';
const step = (number, more = '', agent = 'sage') =>
  `## STEP-${number}: Step ${number}\n\n- **Agent**: ${agent}\n${more}\n`;
const PLAN = `How.\n\n${step(1, '- **Verify**: test -f a\n')}${step(2, '- **Depends On**: STEP-1\n\nAfter STEP-1.\n', 'kai')}`;
const TWO = { settings: { projects: { site: { path: '../site' }, api: { path: '../api' } } } };

function goalTeam(options = {}) {
  const team = scene(options);
  const run = (command, input = {}) => team.as('owner', command, input);
  const commits = () => team.subjects().length;
  return {
    ...team,
    run,
    commits,
    starts: async () => {
      const state = teamState(await openView(team.root), Date.now());
      return planStarts(state, state.settings.agents).map(
        ({ mode, task, budgetUsd }) => `${mode} ${task.id} ${budgetUsd}`,
      );
    },
    async proposed(more = {}) {
      await run(plan, { text: 'Refunds', ...more });
      await run(propose, { id, plan: PLAN });
    },
    spend: (task, usd, mode = 'work', tokens = 1) =>
      transact(team.root, async (tx) => {
        const at = timestamp(Date.now());
        const call = { agent: 'sage', runner: 'command', model: 'opus', outcome: 'exited', session: `${task}${usd}` };
        const figures = { inputTokens: tokens, outputTokens: tokens, usd, countedUsd: usd ?? 0 };
        recordSpending(tx.files, { ...call, ...figures, started: at, ended: at, mode, task });
        await tx.commit({ actor: OWNER, what: 'spent' });
      }),
  };
}

test('approve makes the tasks of the plan as it stands, once, in one commit, and only the plan that was seen', async () => {
  const team = goalTeam();
  await team.proposed();
  expect(await team.starts()).toEqual([]);
  const { textHash, goal } = await team.run(show, { id });
  expect(goal.plan).toMatchObject({ approach: 'How.', estimate: null, steps: [{ id: 'STEP-1' }, { id: 'STEP-2' }] });
  await expect(team.as('morgan', approve, { id })).rejects.toThrow(/may not/);

  team.write({ 'workspace/TASK-1-plan.md': PLAN + step(3, '', 'zed') });
  await expect(team.run(approve, { id, textHash })).rejects.toThrow(/plan or the text of TASK-1 has changed/);
  await expect(team.run(approve, { id })).rejects.toThrow(/TASK-1-plan.md:\d+:1: STEP-3: There is no agent "zed"/);
  team.write({ 'workspace/TASK-1-plan.md': PLAN + step(3) });
  const both = await Promise.allSettled([team.run(approve, { id }), team.run(approve, { id })]);
  expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(team.subjects().at(-1)).toMatch(/^TASK-1: plan approved .*, adds TASK-2, TASK-3, TASK-4$/);
  expect((await team.run(list)).sort((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id, status: 'in-progress', progress: { completed: 0, parts: 3 } },
    { partOf: id, agent: 'sage', status: 'queued', verify: ['test -f a'] },
    { partOf: id, agent: 'kai', status: 'blocked', dependsOn: ['TASK-2'], description: 'After TASK-2.' },
    { partOf: id, title: 'Step 3' },
  ]);
  expect(await team.starts()).toEqual(['work TASK-2 10']);

  const queue = 'queues/morgan/TASK_QUEUE.md';
  team.write({ [queue]: team.read(queue).replace('in-progress', 'in-review') });
  await expect(team.run(approve, { id })).rejects.toThrow(/no plan that waits/);
  await expect(team.run(block, { id: 'TASK-2', on: id })).rejects.toThrow(/loop/);
  await expect(team.run(done, { id })).rejects.toThrow(/not finished: TASK-2/);
});

test('propose says what is wrong with a plan, and keeps nothing of it', async () => {
  const team = goalTeam(TWO);
  await team.run(plan, { text: 'Refunds' });
  await team.run(add, { agent: 'kai', title: 'Announce it', project: 'none', dependsOn: id });
  const site = (more = '') => `- **Project**: Site\n${more}\n`;
  const head = team.head();
  for (const [text, fault] of [
    ['Only prose', /no step/],
    [step(1), /STEP-1: .*several projects.*site, api, none/s],
    [step(1, '- **Project**: sight\n'), /no project "sight"/],
    [step(1, site(), 'saige'), /Did you mean sage/],
    ['## STEP-1: Nobody\n', /names no agent/],
    [step(1, site()) + step(1, site()), /earlier step has this number/],
    [step(1, site('- **Depends On**: STEP-9')), /STEP-9, which is not in the plan/],
    [step(1, site('- **Depends On**: TASK-2')), /TASK-2, which cannot complete before/],
    [step(1, site('- **Depends On**: 2')) + step(2, site('- **Depends On**: 1')), /STEP-1 → STEP-2 → STEP-1/],
    [Array.from({ length: 51 }, (_, at) => step(at + 1, site())).join(''), /51 steps, and the limit is 50/],
  ]) {
    await expect(team.run(propose, { id, plan: text })).rejects.toThrow(fault);
  }
  await expect(team.as('sage', propose, { id, plan: step(1, site()) })).rejects.toThrow(/may not/);
  await expect(team.as('morgan', done, { id })).rejects.toThrow(/no plan approved/);
  expect(team.head()).toBe(head);
  await team.run(propose, { id, plan: step(1, site()) + step(2, '- **Project**: api\n') });
  await team.run(approve, { id });
  expect((await team.run(list, { agent: 'sage' })).map(({ project }) => project)).toEqual(['site', 'api']);
});

test.each([
  ['auto', [false, true, false]],
  ['approve', [true, true, true]],
])('with plans: %s, Verify from a planner with no shell, with one, and from outside: %j', async (plans, may) => {
  const role = (tools) => `---\nrunner: claude-code\ntools: ${tools}\n---\nYou plan.\n`;
  const team = goalTeam({ settings: { plans } });
  team.write({ 'agents/riley.md': role('Read'), 'agents/kai.md': role('Read, Bash') });
  await team.run(plan, { text: 'Refunds' });
  const view = await openView(team.root);
  const fromOutside = await team.as('morgan', propose, { id, plan: PLAN }).then(
    () => true,
    ({ message }) => (/STEP-1 has a Verify command/.test(message) ? false : message),
  );
  expect([mayGiveVerify(view.team, 'riley'), mayGiveVerify(view.team, 'kai'), fromOutside]).toEqual(may);
});

test('a goal keeps a whole document, up to its limit', async () => {
  const team = goalTeam();
  const document = `# Version 2\n\n${'It must be so.\n'.repeat(34_000)}`;
  expect(await team.run(plan, { document })).toMatchObject({ title: 'Version 2', kind: 'goal', agent: 'morgan' });
  expect(team.git('show', 'HEAD:workspace/TASK-1-goal.md').length).toBe(document.trim().length);
  await expect(team.run(plan, { document: document + document })).rejects.toThrow(/larger than 512 KB/);
  await expect(team.run(plan, { text: ' ' })).rejects.toThrow(/Say what the goal is/);
});

test('a typed goal is planned, its typed part waits, and other words in Kind are notes', async () => {
  const team = goalTeam();
  team.write({
    'queues/morgan/TASK_QUEUE.md': '## TASK-1: Refunds\n\n- type: Goal\n- Budget: $4\n\n## GOAL: Lost\n',
    'queues/sage/TASK_QUEUE.md': '## TASK-2: Early\n\n- **Part Of**: TASK-1\n',
    'queues/kai/TASK_QUEUE.md':
      '## TASK-3: Bug\n\n- **Kind**: bug\n- Budget: $1,000.50\n\n## TASK-4: Dear\n\n- Kind: goal\n- Budget: 1,50\n',
  });
  expect(await team.task('TASK-3')).toMatchObject({ budgetUsd: 1000.5 });
  expect((await team.starts()).sort()).toEqual(['plan TASK-1 4', 'work TASK-3 10']);
  const { board } = await openView(team.root);
  expect(board.problems.map(({ message }) => message).join()).toMatch(/looks like a goal.*TASK-4 has a Budget/);
});

test('the estimate comes from completed tasks, and a spent budget stops the goal until it is raised', async () => {
  const team = goalTeam();
  await team.proposed({ budget: 5 });
  await team.run(add, { agent: 'sage', title: 'Old' });
  await team.run(done, { id: 'TASK-2' });
  await team.spend('TASK-2', 1.5);
  await team.spend('TASK-2', 0.5, 'review');
  await team.spend(id, 1, 'plan');
  expect((await team.run(show, { id })).goal).toMatchObject({ usd: 1, plan: { estimate: { usd: 4, tasks: 1 } } });
  await team.run(approve, { id });
  expect(await team.starts()).toEqual(['work TASK-3 4']);
  await team.spend('TASK-3', 4);
  await team.beat('morgan');
  expect(await team.task(id)).toMatchObject({ blockedReason: 'It has spent $5.00 of its budget of $5.00' });
  expect(team.calls()).toEqual([]);
  await expect(team.run(unblock, { id })).rejects.toThrow(/blocked again.*--budget/s);
  const action = async () => (await team.run(status)).needsYou.find(({ task }) => task === id).action;
  expect(await action()).toBe('crewtab edit TASK-1 --budget DOLLARS, then crewtab unblock TASK-1');
  expect(team.read('STATUS.md')).toContain(await action());
  await team.run(edit, { id, budget: 8 });
  expect(await action()).toBe('crewtab unblock TASK-1');
  await team.run(unblock, { id });
  expect(await team.starts()).toEqual(['work TASK-3 3']);
});

test.each([
  ['runner: codex\nmodel: gpt-5.5', /prices.*gpt-5.5/],
  ['runner: gemini', /prices.*default/],
])('a goal with a budget is blocked while a role with %j has no price', async (role, reason) => {
  const team = goalTeam({ files: { 'agents/kai.md': `---\n${role}\n---\nWatch.\n` } });
  await team.run(plan, { text: 'Refunds', budget: 5 });
  await team.beat('morgan');
  expect([(await team.task(id)).blockedReason, team.calls()]).toEqual([expect.stringMatching(reason), []]);
});

test('a session of unknown cost blocks a goal with a budget, until it has a price or the goal has no budget', async () => {
  const team = goalTeam();
  await team.proposed({ budget: 5 });
  await team.run(approve, { id });
  await team.spend(id, null, 'plan', 1e6);
  expect(await team.starts()).toEqual([]);
  await team.beat('morgan');
  await expect(team.run(unblock, { id })).rejects.toThrow(/blocked again.*prices.*opus/s);
  const settings = { ...parse(team.read('crewtab.yaml')), prices: { opus: { input: 1, output: 2 } } };
  team.write({ 'crewtab.yaml': JSON.stringify(settings) });
  await team.run(unblock, { id });
  expect(await team.starts()).toEqual(['work TASK-2 2']);

  await team.spend('TASK-2', null, 'work', null);
  await team.beat('morgan');
  await expect(team.run(unblock, { id })).rejects.toThrow(/sage's runner tells no cost.*--clear budget/s);
  await team.run(edit, { id, clear: ['budget'] });
  await team.run(unblock, { id });
  expect(await team.starts()).toEqual(['work TASK-2 10']);
});

test('a rejected plan is planned again, and one that was blocked still waits for its answer', async () => {
  const team = goalTeam();
  await team.proposed();
  await team.run(block, { id, reason: 'Later' });
  expect(await team.run(unblock, { id })).toMatchObject({ status: 'in-review' });
  expect(team.notices().filter((notice) => notice.startsWith('PLAN: morgan TASK-1'))).toHaveLength(2);
  await team.run(reject, { id, reason: 'Smaller steps' });
  expect(await team.starts()).toEqual(['plan TASK-1 10']);
  await expect(team.run(approve, { id })).rejects.toThrow(/it is queued/);
});

test('cancelling a goal cancels its open parts in one commit, also when it is typed', async () => {
  const team = goalTeam();
  await team.proposed();
  await team.run(approve, { id });
  await team.run(done, { id: 'TASK-2', override: true });
  const before = team.commits();
  await team.run(cancel, { id });
  expect(team.subjects().slice(before)).toEqual([expect.stringMatching(/^TASK-1: cancelled .*, with TASK-3$/)]);
  expect([(await team.task('TASK-2')).status, await team.run(list)]).toEqual(['completed', []]);

  await team.run(plan, { text: 'Again' });
  await team.run(propose, { id: 'TASK-4', plan: PLAN });
  await team.run(approve, { id: 'TASK-4' });
  const queue = 'queues/morgan/TASK_QUEUE.md';
  team.write({ [queue]: team.read(queue).replace('in-progress', 'cancelled') });
  await team.beat('morgan');
  expect([await team.run(list), team.calls()]).toEqual([[], []]);
});

test("a part's follow-up counts against its goal's budget, and is cancelled with it", async () => {
  const team = goalTeam({ settings: { chains: { sage: { pax: 'Test {{parent_task_id}}', quinn: 'Ship it' } } } });
  await team.proposed({ budget: 5 });
  await team.run(approve, { id });
  await team.run(done, { id: 'TASK-2', override: true });
  await team.spend('TASK-4', 5);
  await team.run(done, { id: 'TASK-4' });
  await team.run(archive, {});
  expect((await team.run(show, { id })).goal).toMatchObject({ usd: 5, progress: { completed: 2, parts: 4 } });
  expect(await team.starts()).toEqual([]);
  await expect(team.run(block, { id: 'TASK-5', on: id })).rejects.toThrow(/loop/);
  await team.run(cancel, { id });
  expect(await team.run(list)).toEqual([]);
});

test('cancelling a task that 300 others wait on is one commit and one notice', async () => {
  const waiter = (_, at) => `## TASK-${at + 2}: Waits\n\n- **Status**: blocked\n- **Depends On**: TASK-1\n\n`;
  const queue = `## TASK-1: First\n\n${Array.from({ length: 300 }, waiter).join('')}`;
  const team = goalTeam({ files: { 'queues/sage/TASK_QUEUE.md': queue } });
  await team.run(pause);
  await team.beat('morgan');
  const before = team.commits();
  await team.run(cancel, { id });
  await team.beat('morgan');
  expect([team.commits() - before, team.notices().length]).toEqual([1, 1]);
  const reasons = (await team.run(list)).map(({ blockedReason }) => blockedReason);
  expect(reasons).toEqual(Array(300).fill('It waits on TASK-1, which was cancelled'));
});

test("the manager's triage makes a goal that has the owner's own words", async () => {
  const team = goalTeam({ plan: 'crewtab block "$CREWTAB_TASK" --reason "In which currency?"' });
  await team.run(tell, { agent: 'morgan', text: 'Build refunds, and show me the plan first' });
  await team.beat('morgan', { type: 'plan', title: 'Refunds' }, { type: 'plan', title: 'refunds' });
  await team.quiet();
  expect(await team.run(list)).toMatchObject([{ kind: 'goal', status: 'blocked', strikes: 0 }]);
  expect(team.readOut('prompt-plan-TASK-1')).toMatch(/<document>.*show me the plan first.*<\/document>/s);
  expect(team.notices().at(-1)).toMatch(/^ESCALATION: morgan TASK-1 .*In which currency/);
});

test('with several projects, a task that names none is refused, or held if it was typed', async () => {
  const team = goalTeam(TWO);
  await expect(team.run(add, { agent: 'sage', title: 'Where?' })).rejects.toThrow(/several projects/);
  team.write({ 'queues/sage/TASK_QUEUE.md': '## TASK-1: Where?\n', 'old.md': '- [ ] Imported\n' });
  expect(await team.starts()).toEqual([]);
  await team.run(edit, { id, project: 'api' });
  expect(await team.starts()).toEqual(['work TASK-1 10']);
  await expect(team.run(importTasks, { file: 'old.md', agent: 'kai' })).rejects.toThrow(/several projects/);
  await team.run(importTasks, { file: 'old.md', agent: 'kai', project: 'site' });
  expect(await team.ok('list')).toMatch(/P3 +api +Where\?\n.*P3 +site +Imported/);
});

test('the migration keeps what a task with no project, and a note labelled Verify, meant', async () => {
  const team = formatOneTeam({
    'crewtab.yaml':
      'agents: [morgan, riley, sage, kai, pax, quinn]\nprojects: { a: { path: ../a }, b: { path: ../b } }\n',
    'queues/quinn/TASK_QUEUE.md': '## TASK-900: Look\n\n- **Verify**: rm nothing, just look\n',
  });
  await transact(team.root, async () => {});
  const kept = { project: 'none', verify: [], notes: '- **To verify**: rm nothing, just look' };
  expect(await team.run(show, { id: 'TASK-900' })).toMatchObject(kept);
});

test('a plan that two clones each approved has its parts once', () => {
  const goal = (fields) => `## TASK-1: Refunds\n\n- **Kind**: goal\n${fields}\n\n`;
  const side = (first) => {
    const [a, b] = [`TASK-${first}`, `TASK-${first + 1}`];
    const approved = goal(`- **Status**: in-progress\n- **Plans Approved**: 1\n- **Planned Parts**: ${a}, ${b}`);
    const parts = `## ${a}: One\n\n- **Part Of**: TASK-1\n\n## ${b}: Two\n\n- **Status**: blocked\n- **Depends On**: ${a}\n- **Part Of**: TASK-1\n`;
    return new Map([['queues/morgan/TASK_QUEUE.md', approved + parts]]);
  };
  const base = new Map([['queues/morgan/TASK_QUEUE.md', goal('- **Status**: in-review')]]);
  const clones = { base, host: side(5), guest: side(2), running: new Set(), now: timestamp(0), highestId: 6 };
  expect([...mergeClones(clones).texts.values()].join().match(/^## TASK-\d+/gm)).toHaveLength(3);
});

test.each([[['--file', 'crewtab.yaml']], [['--file=crewtab.yaml']], [['--file', '-', '--file', 'crewtab.yaml']]])(
  'a supervisor opens no path for a session that proposes with %j, and asks the session for the file',
  async (args) => {
    const team = goalTeam();
    const heard = [];
    const reports = performReports({ argv: [process.execPath, BIN], token: 'made-up' }, team.root);
    const say = reports.open((message) => heard.push(message));
    say({ type: 'run', args: ['propose', id, ...args] });
    await until(() => heard.length > 0);
    say({ type: 'closed' });
    await reports.settled();
    expect(heard[0]).toMatchObject({ type: 'read', path: 'crewtab.yaml' });
  },
);
