import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diff } from '../../../src/commands/board/diff.ts';
import { status } from '../../../src/commands/board/status.ts';
import { report } from '../../../src/commands/report/report.ts';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { cancel } from '../../../src/commands/tasks/cancel.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { git, scratch, until, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';
import { holdUntil } from '../../support/team.ts';
import { gateTeam } from './scenes.ts';

/** Each run of the checks notes the files that it met, as in `ab`, and then runs `check`. */
function queueTeam(check = 'true', files = {}) {
  const note = `OUT=$(cat where); echo $(ls | sed -n 's/^\\(.\\)\\.js$/\\1/p') | tr -d ' ' >> "$OUT/runs"`;
  const team = steppedTeam({
    settings: { review: { reviewer: 'owner' } },
    project: { checks: [`${note}; ${check}`], files: { where: scratch(), ...files } },
  });
  const out = git(team.site, 'show', 'main:where');
  const runs = () => readFileSync(join(out, 'runs'), 'utf8').split('\n').slice(0, -1);
  const submit = async (name: string, verify?: string) => {
    const id = await team.add({ title: name, verify });
    await team.work(id, `echo ${name} > ${name}.js`);
    return team.submit(id);
  };
  return {
    ...team,
    runs,
    submit,
    release: (name: string) => writeFiles(out, { [name]: '' }),
    /** One approved task for each letter. The runs so far are forgotten. */
    async cleared(names: string) {
      for (const name of names) await team.owner(approve, { id: (await submit(name)).id });
      writeFiles(out, { runs: '' });
    },
    statuses: (...numbers: number[]) => Promise.all(numbers.map(async (n) => (await team.get(`TASK-${n}`)).status)),
    /** How many times main has moved. */
    moves: () => git(team.site, 'reflog', 'main').split('\n').length - 1,
  };
}

test('cleared work is checked once together, and lands in one move as a commit for each task', async () => {
  const hook = 'f=$(git diff --cached --name-only); tr a-z A-Z < $f > t; mv t $f; git add $f';
  const team = queueTeam('true', { '.husky/pre-commit': hook });
  await team.cleared('abc');
  const { mergeQueues } = await team.owner(status, {});
  expect(mergeQueues).toMatchObject([{ project: 'site', tasks: [1, 2, 3].map(() => ({ stage: 'cleared' })) }]);
  // The first has passed on main as it stands.
  await team.gate('TASK-1');
  expect(team.runs()).toEqual([]);
  await team.gate('TASK-2');
  expect([team.runs(), team.moves(), await team.statuses(2, 3)]).toEqual([['abc'], 2, ['completed', 'completed']]);
  expect(git(team.site, 'log', '--format=%s', 'main')).toBe('TASK-3: c\nTASK-2: b\nTASK-1: a\nStart');
  expect(git(team.site, 'show', 'main:b.js', 'main:c.js')).toBe('B\nC');
  expect(JSON.stringify(await team.owner(diff, { id: 'TASK-3' }))).toMatch(/^(?!.*b\.js).*c\.js/);
  expect([team.sessions(), git(team.site, 'branch', '--list', 'crewtab/*')]).toEqual([[], '']);
}, 120_000);

test('a failing batch is split: all that passes lands, and only the one that clashes goes back', async () => {
  const team = queueTeam('! test -e a.js -a -e d.js');
  await team.cleared('abcde');
  for (const number of [1, 2, 4, 5]) await team.gate(`TASK-${number}`);
  expect(await team.statuses(1, 2, 3, 4, 5)).toEqual(['completed', 'completed', 'completed', 'queued', 'completed']);
  // Main is asked once, in case it is the machine that has changed.
  expect(team.runs()).toEqual(['abcde', 'abc', 'abcd', 'abcd', 'abc', 'abce']);
  expect((await team.owner(report, {})).flaky).toEqual([]);
}, 120_000);

test('a task that is cancelled or reworded while its batch is checked does not land', async () => {
  const team = queueTeam(`if test -e b.js -a -e c.js; then ${holdUntil('go')}; fi`);
  await team.cleared('abcd');
  await team.gate('TASK-1');
  const passing = team.gate('TASK-2');
  await until(() => team.runs().length === 1, 'the batch is checked');
  await team.owner(cancel, { id: 'TASK-4' });
  await until(() => team.runs().length === 2, 'the rest is checked');
  await team.owner(edit, { id: 'TASK-3', title: 'Something else' });
  team.release('go');
  await passing;
  expect(team.runs()).toEqual(['abcd', 'abc', 'ab']);
  expect(git(team.site, 'ls-tree', '--name-only', 'main')).toBe('a.js\nb.js\nwhere');
}, 120_000);

test('a check that fails and then passes costs nothing, and the report names it', async () => {
  const team = queueTeam('! mkdir "$OUT/once"');
  expect(await team.submit('a')).toMatchObject({ status: 'in-review', tier: 2, returned: null, attempts: 1 });
  expect(team.runs()).toEqual(['a', 'a']);
  const { flaky } = await team.owner(report, {});
  expect(flaky).toEqual([{ project: 'site', command: expect.stringContaining('mkdir'), tasks: ['TASK-1'] }]);
  expect(await team.ok('report')).toMatch(/Flaky checks.*TASK-1/s);
});

test('a check that has stopped working on this machine is no fault of the task, though main had passed', async () => {
  const team = queueTeam('! test -e "$OUT/down"');
  await team.cleared('a');
  await team.gate('TASK-1');
  team.release('down');
  expect(await team.submit('b')).toMatchObject({ status: 'blocked', dependsOn: ['TASK-3'], returned: null });
  expect(team.runs()).toEqual(['ab', 'ab', 'a', 'a']);
});

test("one agent's three sessions and their checks run side by side, and all three merge", async () => {
  const meet = (folder: string) =>
    `mkdir -p ${folder}; touch ${folder}/$$; until [ $(ls ${folder} | wc -l) -ge 3 ]; do sleep 0.1; done`;
  const out = scratch();
  const team = gateTeam({
    settings: { review: 'none' },
    limits: { wip: 3 },
    roles: { sage: { sessions: 3 } },
    project: { checks: [meet(`${out}/checks`)] },
    work: `${meet(`${out}/work`)}; touch $CREWTAB_TASK.js; crewtab done $CREWTAB_TASK`,
  });
  for (const title of ['One', 'Two', 'Three']) await team.add('sage', title);
  await team.beat();
  expect(team.onMain()).toEqual(['README.md', 'TASK-1.js', 'TASK-2.js', 'TASK-3.js']);
}, 120_000);

test('the tree that lands has passed the Verify of each task that it lands, and none is run twice for a pass', async () => {
  const team = queueTeam();
  const noting = (name, holds) => `echo ${name}:$(ls *.js | cut -c1 | tr -d '\\n') >> "$(cat where)/runs"; ${holds}`;
  const verify = { a: undefined, b: noting('b', 'true'), c: noting('c', 'true'), d: noting('d', 'test ! -e a.js') };
  for (const name of 'abcd') await team.owner(approve, { id: (await team.submit(name, verify[name])).id });
  team.release('runs');
  await team.gate('TASK-1');
  expect(await team.gate('TASK-2')).toMatchObject({ status: 'completed' });
  expect(await team.gate('TASK-3')).toMatchObject({ status: 'completed' });
  expect(await team.gate('TASK-4')).toMatchObject({
    status: 'queued',
    returned: expect.stringMatching(/^Verify fail/),
  });
  const [whole, half, rest] = [
    ['abcd', 'b:abcd', 'c:abcd', 'd:abcd'],
    ['ab', 'b:ab'],
    ['abc', 'c:abc', 'd:abcd'],
  ];
  expect(team.runs()).toEqual([...whole, ...half, ...rest]);
}, 120_000);
