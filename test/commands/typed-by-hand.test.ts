import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statusPage } from '../../src/cli/views/status.ts';
import { lanes } from '../../src/commands/board/lanes.ts';
import { list } from '../../src/commands/board/list.ts';
import { status } from '../../src/commands/board/status.ts';
import { taskPage } from '../../src/commands/board/task-page.ts';
import { importTasks } from '../../src/commands/files/import.ts';
import { lint } from '../../src/commands/files/lint.ts';
import { checkpoint } from '../../src/commands/tasks/checkpoint.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { keepMeaning } from '../../src/format/queue/write/keep-meaning.ts';
import { renderMarkdown } from '../../src/format/render-markdown.ts';
import { transact } from '../../src/store/write/transact.ts';
import { criteriaText, readCriteria } from '../../src/task/criteria.ts';
import { formatOneTeam } from '../support/format-1.ts';
import { drive, KAI, SAGE } from '../support/in-process.ts';
import { PACKAGE_ROOT } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

function typed(queue, settings = {}) {
  const team = makeTeam({ settings });
  const owner = drive(team);
  owner.save(SAGE, queue);
  return { team, owner };
}

const titled = (tasks) => tasks.map(({ id, title }) => `${id} ${title}`);

test('a task with no number is shown at once, under the ID that it then gets', async () => {
  const { team, owner } = typed('## TASK-4: Old\n\n## TASK: Write the post\n');
  owner.save(KAI, '## TASK: Draw it\r\n');
  const before = team.subjects();
  const shown = titled(await owner.run(list));
  expect(shown).toEqual(['TASK-4 Old', 'TASK-5 Write the post', 'TASK-6 Draw it']);
  expect((await owner.run(status)).agents.at(-1)).toMatchObject({ next: 'TASK-6', title: 'Draw it' });
  const { lanes: board } = await owner.run(lanes, { agent: 'kai', status: 'queued' });
  expect(titled(board[0].cells[0].cards)).toEqual(['TASK-6 Draw it']);
  expect([team.subjects(), team.read(KAI)]).toEqual([before, '## TASK: Draw it\r\n']);
  await owner.write();
  expect(team.read(KAI)).toBe('## TASK-6: Draw it\r\n');
  expect(titled(await owner.run(list))).toEqual(shown);
});

test('lint and status name a bare checkbox and a follow-up for nobody, but not the steps of a task', async () => {
  const { owner } = typed(
    '- [ ] Add dark mode\n- [x] Old\n\n## TASK-1: Steps\n- [ ] One\n\n## TASK-2: Last\n- **Status**: queued\n- [ ] Add search\n',
  );
  owner.save(KAI, '## TASK-3: Ship\n- **Next Tasks**:\n  - announce it\n  - sage: Fine\n  - nobody: Lost\n');
  const problems = await owner.run(lint);
  expect(problems.map(({ path, message }) => [path, /"(.*)"/.exec(message)[1]])).toEqual([
    [KAI, 'announce it'],
    [KAI, 'nobody: Lost'],
    [SAGE, 'Add dark mode'],
    [SAGE, 'Add search'],
  ]);
  const needs = (await owner.run(status)).needsYou.map(({ text }) => text).join('\n');
  expect(needs).toMatch(/:1: this checkbox is not a task.*and 1 more.*## TASK: Add dark mode/);
  expect(needs).toMatch(/TASK-3 has an entry in Next Tasks.*announce it.*Write who does it first/);
});

test("a task's own checklist is still its steps once crewtab has written fields", async () => {
  const { team, owner } = typed('## TASK-1: Steps\n\n- [ ] One\n  - [ ] Half\n- [ ] Two\n\nWhy.\n');
  await owner.run(edit, { id: 'TASK-1', priority: 1, description: 'More' });
  expect(team.read(SAGE)).toMatch(/Two\n+- \*\*Priority.*\n.*More\n\nWhy/);
  expect(await owner.run(lint)).toEqual([]);
});

test('lint and status name a plain heading that heads no task, but not a section or notes', async () => {
  const { owner } = typed(
    [
      '# Tasks for sage\n\nAll of them.',
      '## The first sprint\n\nShip it.\n\n### TASK-1: One\n\n#### How to begin\n\nSlowly.',
      '## Dark mode\n\nPeople keep asking.',
      '## Notes\n\nNone.\n\n## In progress\n\nNone.\n\n## House rules <!-- not a task -->\n\nBe brief.',
      '## Sprint 2\n\n## TASK-2: Two',
      '## Add a search box\n',
    ].join('\n\n'),
  );
  expect((await owner.run(lint)).map(({ help }) => help[0])).toEqual([
    'To make it one, write: ## TASK: Dark mode',
    'To make it one, write: ## TASK: Add a search box',
  ]);
  expect((await owner.run(status)).needsYou.at(-1).text).toMatch(/this heading is not a task.*Dark mode/);
});

const TITLES = {
  'Fix login ✅ DONE (2026-04-27)': 'completed',
  'Fix login — finished, 20 April': 'completed',
  'Fix login (done 2026-04-27)': 'completed',
  'Fix login [DONE] for Safari': 'completed',
  'Fix login ✅ 2026-04-27': 'completed',
  'DONE: Fix login': 'completed',
  'Fix login - **Completed** on April 3rd': 'completed',
  'Fix login (cancelled, 3 May)': 'cancelled',
  'Fix login ❌ CANCELLED': 'cancelled',
  'Show ❌ cancelled orders last': 'unclear',
  'Add a ❌ to each row': 'queued',
  'Add a ✅ to each row': 'unclear',
  'Fix login DONE last week': 'unclear',
  'Fix login (done by Sam)': 'unclear',
  '~~Fix login~~ (2026-04-27)': 'unclear',
  'Add billing (ON HOLD)': 'unclear',
  'Add billing — BLOCKED on legal': 'unclear',
  'Add billing - waiting for legal': 'unclear',
  'Add billing (on hold until March)': 'unclear',
  'On hold: Add billing': 'unclear',
  'Fix: blocked users can post': 'queued',
  'Hold music - waiting room': 'queued',
  'Rename `BLOCKED` and the "(on hold)" label': 'queued',
  'Show completed orders': 'queued',
  'Complete the form': 'queued',
  'Rename `DONE` to `OVER`': 'queued',
  'Header: fixed width': 'queued',
};
const headings = (prefix) => Object.keys(TITLES).map((title, at) => `## ${prefix}-${at + 1}: ${title}\n\n`);
const byTitle = (statusOf) => Object.fromEntries(Object.keys(TITLES).map((title, at) => [title, statusOf(at + 1)]));

test('a finished mark counts anywhere in a title, and one that is unclear or says to wait holds the task', async () => {
  const { owner } = typed(headings('TASK').join(''));
  const [tasks, problems] = [await owner.run(list, { all: true }), await owner.run(lint)];
  const held = (id) => problems.some(({ task, severity }) => task === id && severity === 'error') && 'unclear';
  expect(byTitle((n) => tasks.find(({ id }) => id === `TASK-${n}`)?.status ?? held(`TASK-${n}`))).toEqual(TITLES);
  expect(await owner.add('kai', 'Add a ✅ to each row')).toMatchObject({ status: 'queued' });
});

test('a title that sets a task aside holds it, whatever its Status, unless that holds it too', async () => {
  const { owner } = typed(
    [
      "## TASK-1: Won't do: billing",
      '## TASK-2: Billing (ON HOLD)\nStatus: queued',
      '## [blocked] TASK-3: Billing',
      '## TASK-4: Billing (ON HOLD)\nStatus: blocked\nDepends On: TASK-5',
      '## TASK-5: Billing (ON HOLD)\nStatus: blocked\nBlocked Reason: Legal',
      '## TASK-6: Billing (ON HOLD) <!-- as typed -->\n',
    ].join('\n\n'),
  );
  const held = (await owner.run(lint)).filter(({ message }) => message.includes('not to start'));
  expect(held.map(({ task }) => task)).toEqual(['TASK-1', 'TASK-2', 'TASK-3', 'TASK-4']);
  expect(await owner.add('kai', 'Show (on hold)')).toMatchObject({ title: 'Show (on hold)', status: 'queued' });
  const stored = '## TASK-1: Show (on hold)\n\n- **Created At**: 2026-04-27T10:00:00Z\n';
  expect(keepMeaning(stored)).toBe(stored.replace('hold)', 'hold) <!-- as typed -->'));
});

test('import reads the same marks', async () => {
  const { team, owner } = typed('');
  team.write({ 'old.md': `# Work\n\n## To do\n\n#${headings('OPS').join('#')}` });
  const { tasks } = await owner.run(importTasks, { file: 'old.md', agent: 'kai' });
  expect(byTitle((n) => tasks[n - 1].status.replace('blocked', 'unclear'))).toEqual(TITLES);
  expect(tasks.slice(0, 3).map(({ title }) => title)).toEqual(['Fix login', 'Fix login', 'Fix login']);
});

test('import takes no legend and no closing checklist for tasks', async () => {
  const { team, owner } = typed('');
  const clean = readFileSync(join(PACKAGE_ROOT, 'test/fixtures/queues/legend.md'), 'utf8');
  const read = async (text) => {
    team.write({ 'old.md': text });
    const { tasks } = await owner.run(importTasks, { file: 'old.md', agent: 'kai', dryRun: true });
    return tasks.map(({ oldId, title, status }) => `${oldId ?? title} ${status}`);
  };
  for (const text of [clean, `\uFEFF${clean.trim().replaceAll('\n', '\r\n')}`, clean.replace(/What the.*/, 'Notes')]) {
    expect(await read(text)).toEqual(['SHOP-3 in-progress', 'SHOP-2 completed', 'SHOP-1 completed']);
  }
  const legend = '| Status | Description |\n|---|---|\n| todo | Not begun |\n| done | Over |\n';
  expect(await read(`- [ ] Paint\n\n${legend}`)).toEqual(['Paint queued']);
});

test("a time with no zone is the team's, in summer and in winter, and follows the setting", async () => {
  const times = ['2027-03-01 09:00', '2027-07-01', '2027-03-01 09:00 UTC', '2027-03-14 02:30', '2027-11-07 01:30'];
  const queue = times.map((time, at) => `## TASK-${at + 1}: Post\n- **Not Before**: ${time}\n`).join('\n');
  const { team, owner } = typed(queue, { timezone: 'America/Los_Angeles' });
  const moments = async () => (await owner.run(list)).map(({ notBefore }) => notBefore);
  expect(await moments()).toEqual([
    '2027-03-01T17:00:00Z',
    '2027-07-01T07:00:00Z',
    '2027-03-01T09:00:00Z',
    '2027-03-14T10:30:00Z',
    '2027-11-07T08:30:00Z',
  ]);
  await owner.run(edit, { id: 'TASK-1', title: 'Publish' });
  team.write({ 'crewtab.yaml': team.read('crewtab.yaml').replace('America/Los_Angeles', 'Asia/Kolkata') });
  expect((await moments())[0]).toBe('2027-03-01T03:30:00Z');
  const picture = await owner.run(status);
  const page = statusPage(picture, Date.parse('2026-12-31T12:00:00Z'), { width: 120, height: 40 });
  expect(JSON.stringify(page)).toContain('TASK-1 waits until Mar 1 2027 09:00 UTC+05:30');
  const { stderr } = await team.run('list', '--at', '2020-01-01 09:00');
  expect(stderr).toContain('2020-01-01T03:30:00Z');
});

test('the migration keeps the moment of a stored time, and a title that was given as text', async () => {
  const settings = readFileSync(join(PACKAGE_ROOT, 'test/fixtures/format-1/crewtab.yaml'), 'utf8');
  const fields = '- **Status**: queued\r\n- **Created At**: 2026-12-01\r\n- **Not Before**: `March 1, 2027 9am`  \r\n';
  const team = formatOneTeam({
    'crewtab.yaml': `${settings.replace(/^timezone:.*\n/m, '')}timezone: America/Los_Angeles\n`,
    [KAI]: `## TASK-900: Add a ✅ to each row\r\n${fields}`,
  });
  const stored = {
    title: 'Add a ✅ to each row',
    createdAt: '2026-12-01T00:00:00Z',
    notBefore: '2027-03-01T09:00:00Z',
  };
  expect(await team.run(list, { agent: 'kai' })).toMatchObject([stored]);
  await transact(team.root, async () => {});
  expect(team.git('show', `HEAD:${KAI}`)).toContain('`March 1, 2027 9am` UTC');
  expect(await team.run(list, { agent: 'kai' })).toMatchObject([stored]);
});

test.each([
  ["## What's done", '## What remains'],
  ['### ✅ Completed so far:', '### Next steps'],
  ['**Done:**', '**Still to do**'],
])('checkpoint writes under %s and %s', async (done, next) => {
  const { team, owner } = typed('## TASK-1: Post\n');
  const { path } = await owner.run(checkpoint, { id: 'TASK-1', done: ['Outline'] });
  const file = (did, left) => `# Post\n\n${done}\n\n${did}\n\n${next}\n\n${left}\n\n## Links\n\nMine\n`;
  owner.save(path, `${file('- Outline', '- Draft')}\n## Remaining\n\n- Stale\n`);
  await owner.run(checkpoint, { id: 'TASK-1', done: ['Draft'], next: ['Proofread'] });
  expect(team.read(path)).toBe(file('- Outline\n- Draft', '- Proofread'));
});

test('mending a typo in one criterion changes only that word', async () => {
  const criteria =
    '  - [x] It lods fast,\n    also on a phone\n  - [ ] It has\n    - [x] a title\n      - in bold\n  - [x] No asd\n';
  const queue = `## TASK-1: Post\n- **Acceptance Criteria**:\n${criteria}`;
  const { team, owner } = typed(queue);
  const retype = async (from, to) => {
    const text = criteriaText((await owner.task('TASK-1')).criteria).replace(from, to);
    await owner.run(edit, { id: 'TASK-1', criterion: readCriteria(text) });
  };
  await retype('lods', 'loads');
  expect(team.read(SAGE)).toBe(queue.replace('lods', 'loads'));
  await retype('asd', 'ads');
  expect(team.read(SAGE)).toContain('[x] No ads');
  await retype('No ads', '- A sitemap');
  expect(team.read(SAGE)).toBe(queue.replace('lods', 'loads').replace('[x] No asd', '[ ] A sitemap'));
  const pasted = await owner.add('kai', 'Draw', { criterion: ['- Red\n- Round', '-1 is refused'] });
  expect(pasted.criteria).toEqual(['Red', 'Round', '-1 is refused']);
});

test("a task's page shows the ticks on its own criteria", async () => {
  const task = (id, criteria) => `## ${id}: Post\n- **Acceptance Criteria**:\n${criteria}\n`;
  const { owner } = typed(task('TASK-1', '  - [x] Fast\n') + task('TASK-2', '  - [ ] Fast\n  - [X] No ads\n'));
  const { markup } = await owner.run(taskPage, { id: 'TASK-2' });
  expect(markup.criteria).toEqual(['Fast', '✓ No ads'].map(renderMarkdown));
});

test('a single line break is shown as one', () => {
  expect(renderMarkdown('One\nTwo')).toEqual([{ tag: 'p', children: ['One', { tag: 'br', children: [] }, 'Two'] }]);
});

test.each(['## Add a logout button\n\n- **Priority**: 1\n', '## TASK Write the post\n'])(
  'a heading that just misses being a task is warned of: %j',
  async (text) => {
    const { owner } = typed(`## TASK-1: Old\n\n${text}`);
    expect(await owner.run(lint)).toMatchObject([{ line: 3, message: expect.stringContaining('looks like a task') }]);
  },
);

test('an ID that was shown stays with its task, whatever is typed before the next write', async () => {
  const { owner } = typed('## TASK: Gone\n');
  owner.save(KAI, '## TASK: Gama\n');
  expect(titled(await owner.run(list))).toEqual(['TASK-1 Gone', 'TASK-2 Gama']);
  owner.save(SAGE, '');
  owner.save(KAI, '## TASK: Gamma\n');
  expect(titled(await owner.run(list))).toEqual(['TASK-2 Gamma']);
  owner.save(KAI, '## TASK: Delta\n\n## TASK: Gamma\n');
  expect(await owner.run(edit, { id: 'TASK-2', priority: 1 })).toMatchObject({ title: 'Gamma' });
  expect(titled(await owner.run(list)).sort()).toEqual(['TASK-2 Gamma', 'TASK-3 Delta']);
});
