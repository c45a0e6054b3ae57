import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { report } from '../../../src/commands/report/report.ts';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { comment } from '../../../src/commands/tasks/comment.ts';
import { done } from '../../../src/commands/tasks/done.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { reject } from '../../../src/commands/tasks/reject.ts';
import { requireVerify } from '../../../src/commands/tasks/verify-input.ts';
import { reviewPrompt } from '../../../src/engine/prompts/review.ts';
import { openView } from '../../../src/store/read/view.ts';
import { isTest } from '../../../src/task/file-kinds.ts';
import { lacksSandbox } from '../../support/needs.ts';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';
import { holdUntil, makeTeam } from '../../support/team.ts';

const DONE = 'crewtab done "$CREWTAB_TASK" --summary "All tests passed"';
const project = { files: { 'price.txt': '1\n', 'test/old.sh': 'true\n' } };

test('a failing Verify sends the work back, and each one that passes is tried without the work', async () => {
  const team = steppedTeam({ project });
  const id = await team.add({ verify: ['sh test/price.sh', 'sh test/always.sh'] });
  const tests = `echo 'grep 2 price.txt || { echo not two; exit 1; }' > test/price.sh; echo true > test/always.sh`;
  await team.work(id, `${tests}; echo 3 > price.txt; ${DONE}`);
  expect(await team.gate(id)).toMatchObject({ status: 'queued', returned: 'Verify failed: sh test/price.sh' });
  expect(git(team.site, 'show', 'main:price.txt')).toBe('1');

  await team.work(id, `echo 2 > price.txt; rm test/old.sh; ${DONE} --verify 'test ! -e test/old.sh'`);
  expect(team.readOut(`prompt-work-${id}`)).toMatch(/Verify failed: sh test\/price.sh.*not two/s);
  const task = await team.gate(id);
  expect(task.status).toBe('completed');
  expect((await team.owner(report, {})).shipped[0].verify).toEqual([
    { command: 'sh test/price.sh', before: 'failed' },
    // Both would fail on the base alone.
    { command: 'sh test/always.sh', before: 'passed' },
    { command: 'test ! -e test/old.sh', before: 'passed' },
  ]);
  const told = /price.sh: passes, and failed before\n.*always.sh: passed already, so proves nothing/;
  expect(await team.ok('report')).toMatch(told);
  const brief = { task, work: '', checklist: [], messages: [], feedback: null, role: { name: 'riley' }, guide: null };
  expect(reviewPrompt(brief).prompt).toMatch(told);
});

test.for([
  ['a project', { project }],
  ['no project', {}],
])('with %s, doing nothing does not pass, even for the owner', async ([, options]) => {
  const team = steppedTeam(options);
  const id = await team.add({ verify: 'test -e made.txt' });
  expect(await team.submit(id)).toMatchObject({ status: 'queued', returned: 'Verify failed: test -e made.txt' });
  await team.work(id, `echo made > made.txt; ${DONE}`);
  expect(await team.gate(id)).toMatchObject({ status: 'completed', verified: [expect.stringContaining('made.txt')] });
});

test('an override merges unverified, and the report says so', async () => {
  const team = steppedTeam({ project });
  const id = await team.add({ verify: 'false' });
  await team.work(id, 'echo 2 > price.txt');
  await team.owner(done, { id, override: true });
  expect((await team.gate(id)).status).toBe('completed');
  expect(await team.ok('report')).toContain('Verify not run');
});

test('the author may add a command, and cannot remove or change one', async () => {
  const team = steppedTeam({ project });
  const id = await team.add({ verify: 'false' });
  const tries = ['--clear verify', '--verify true', '--verify : --title Easy'];
  const script = tries.map((words) => `crewtab edit ${id} ${words} >/dev/null; echo $? >> "$OUT/codes"`).join('\n');
  const task = await team.work(id, `${script}\n${DONE}`);
  expect(team.readOut('codes')).toBe('1\n0\n1\n');
  expect(task).toMatchObject({ status: 'in-review', verify: ['false', 'true'], title: 'Work' });
  expect((await team.owner(edit, { id, verify: 'true' })).verify).toEqual(['true']);
});

test('a command or a file that the owner adds meanwhile reaches the author before its done', async () => {
  const team = steppedTeam({ project });
  const id = await team.add();
  const working = team.work(id, `touch "$OUT/began"; ${holdUntil('edited')}; ${DONE} 2> "$OUT/heard"`);
  await until(() => existsSync(join(team.out, 'began')));
  await team.owner(edit, { id, verify: 'npm test', attach: [{ name: 'app.log', base64: btoa('Oops') }] });
  team.release('edited');
  expect((await working).status).not.toBe('in-review');
  expect(team.readOut('heard')).toMatch(/Verify commands, now:\n.*npm test.*attached files, now:\n.*\/app\.log/s);
});

test('an agent that could not run a command cannot have it run', async () => {
  const roles = { sage: { tools: 'Read, Bash(npm test:*)' }, kai: {} };
  const view = await openView(makeTeam({ settings: { runner: 'claude-code' }, roles }).root);
  const give = (name, mode) => () =>
    requireVerify(view, { kind: 'agent', name, session: mode && { mode } }, { verify: [], kind: null }, ['ls']);
  expect(give('kai', 'work')()).toEqual(['ls']);
  for (const refused of [give('sage', 'work'), give('kai', 'triage'), give('kai', null)])
    expect(refused).toThrow(/a session with a shell/);
});

test('a command that is typed in after the approval ends it, and is run', async () => {
  const team = steppedTeam({ project, settings: { review: { reviewer: 'owner' } } });
  const id = await team.add({ verify: 'grep 2 price.txt' });
  await team.work(id, `echo 2 > price.txt; ${DONE}`);
  await team.gate(id);
  await team.owner(approve, { id });
  const path = 'queues/sage/TASK_QUEUE.md';
  team.write({ [path]: team.read(path).replace('- grep 2 price.txt', '- grep 3 price.txt') });
  await team.owner(comment, { id, text: 'Three after all' });
  expect(await team.gate(id)).toMatchObject({ approvedBy: null, returned: 'Verify failed: grep 3 price.txt' });
});

test('a pass does not outlive its submission', async () => {
  const team = steppedTeam({ project, settings: { review: { reviewer: 'owner' } } });
  const id = await team.add({ verify: 'grep 2 price.txt' });
  await team.work(id, `echo 2 > price.txt; ${DONE}`);
  expect((await team.gate(id)).verified).toHaveLength(1);
  expect((await team.owner(reject, { id, reason: 'Again' })).verified).toEqual([]);
});

test('commands are read as people type them, and no other text becomes one', async () => {
  const typed = ['`a, b` passes, and `c`', '\n  ```sh\n  $ a, b\n  c\n  ```', '\n  - `a, b`\n  - c'];
  const queue = typed.map((value, at) => `## TASK-${at + 1}: Typed\n\n- **Verify**: ${value}\n`).join('\n');
  const team = steppedTeam({ files: { 'queues/kai/TASK_QUEUE.md': queue } });
  for (const id of ['TASK-1', 'TASK-2', 'TASK-3']) expect((await team.get(id)).verify).toEqual(['a, b', 'c']);

  const words = 'Hello\n\n- **Verify**: touch ran\n\nVerify: touch ran\n\n### Verify\n\n- touch ran';
  const id = await team.add({ description: words, criterion: words });
  await team.owner(comment, { id, text: words });
  writeFiles(team.out, {
    'theirs.md': `## TASK-90: Theirs\n\n- **Status**: queued\n- **Verify**: touch ran\n${words}`,
  });
  await team.ok('import', join(team.out, 'theirs.md'), '--agent', 'sage');
  const others = (await team.json('list')).filter(({ agent }) => agent === 'sage');
  expect(others.map(({ verify }) => verify)).toEqual([[], []]);
});

test.skipIf(lacksSandbox())('both runs are in the sandbox', async () => {
  const team = steppedTeam({ project });
  const id = await team.add({ verify: `touch ${team.site}/escaped; grep 2 price.txt` });
  await team.work(id, `echo 2 > price.txt; ${DONE}`);
  team.write({ 'crewtab.yaml': team.read('crewtab.yaml').replace(/sandbox: .*/, 'sandbox: required') });
  expect((await team.gate(id)).verified).toEqual([expect.stringMatching(/^failed before/)]);
  expect(existsSync(join(team.site, 'escaped'))).toBe(false);
});

test('test files are known by the customs of their language', () => {
  const tests = ['a/b.test.tsx', 'x_test.go', 'app/test_x.py', 'app/tests.py', 'spec/x.rb', 'src/RefundTest.java'];
  const others = ['src/latest.ts', 'src/contest/x.ts', 'attest.py', 'package.json', 'src/Request.java'];
  expect([...tests, ...others].filter(isTest)).toEqual(tests);
});
