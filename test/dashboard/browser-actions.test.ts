import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { green, onGitHub } from '../engine/gate/github/scene.ts';
import { git, until } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { makeTeam } from '../support/team.ts';
import { inChromium, open } from './in-chromium.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';

const PLAN = `Write it, then link to it.

## STEP-1: Write the feed
- Agent: sage
- Verify: test -f TASK-2.txt
- Acceptance Criteria:
  - It is **valid** Atom

## STEP-2: Link to the feed
- Agent: kai
- Depends On: STEP-1
`;

const TYPED = `# Tasks

## TASK-1: Mend the form
- **Acceptance Criteria**:
  - [x] It acepts a long name
    that goes on here
  - [ ] It warns
    - of an empty name

## TASK-2: One way round
- **Depends On**: TASK-3

## TASK-3: The other way round
- **Depends On**: TASK-2

## TASK-4: Later
- **Status**: blocked
- **Depends On**: TASK-1
`;

inChromium(() => {
  test('a goal goes from its plan to the report, and its work is reverted, taken and released', async () => {
    const work = `echo x > "$CREWTAB_TASK.txt"; printf 'GIF89a' > "$OUT/shot.gif"
      crewtab done "$CREWTAB_TASK" --summary "Wrote it" --unverified "On a phone" --attach "$OUT/shot.gif"`;
    const review = `echo '{"type":"usage","usd":0.25}'; crewtab approve "$CREWTAB_TASK"`;
    const project = { files: { '.gitignore': '*.key\n' } };
    const team = makeTeam({ project, work, review, settings: { review: { reviewer: 'riley' } } });
    const { page, region, dialog, press, act, visit, owner, as } = await open(team);
    await page.getByText('Nothing needs you').waitFor();
    await act('Add goal', 'makes a plan', { 'What you want': 'Offer a feed', Budget: '12.5' });
    await region('Goal').getByText('$0.00 of its budget of $12.50').waitFor();
    const morgan = as((await team.json('token', 'morgan')).token);
    const propose = async () => {
      await morgan('POST /tasks/1/start');
      expect((await morgan('POST /tasks/1/propose', { plan: PLAN })).body).toMatchObject({ status: 'in-review' });
    };
    await propose();
    await act('Reject', 'morgan plans it again', { 'What must change': 'Think again' });
    await propose();
    await region('Plan').getByText('No estimate').waitFor();
    expect(await region('Plan').innerText()).toMatch(
      /then link to it[\s\S]*STEP-1 Write the feed[\s\S]*It is valid Atom[\s\S]*test -f TASK-2.txt[\s\S]*STEP-2[\s\S]*kai.* after STEP-1/,
    );
    await act('Approve', 'This adds 2 tasks');
    await region('Parts').getByText('Link to the feed').waitFor();
    await owner('POST /pause', { agent: 'kai' });
    // The work's cost is unknown, which stops a goal that has a budget.
    await team.ok('edit', '1', '--clear', 'budget');
    await team.ok('dispatch', 'sage');
    await region('Goal').getByText('$0.25+').waitFor();

    await visit('#/');
    await region('Goals').getByText('1 of 2 parts completed').waitFor();
    await region('Shipped').getByText('passes, and failed before').waitFor();
    await region('Shipped').getByRole('img', { name: 'shot.gif' }).waitFor();
    await region('Could not verify').getByText('On a phone').waitFor();
    await region('Cost by agent').getByRole('listitem').getByText('unknown').waitFor();
    await page.locator('.spend').getByText('$0.25+', { exact: true }).waitFor();
    await act('Revert', 'undoes its merge', { 'What is wrong': 'It leaks drafts' });
    await page.getByRole('heading', { name: 'Revert TASK-2' }).waitFor();
    await region('Changes').getByText('merged as').waitFor();
    expect(git(team.site, 'ls-tree', '--name-only', 'main')).toBe('.gitignore');

    await visit('#/tasks/TASK-2');
    await page.getByText('Blocked.').waitFor();
    await press('Take');
    await press('Take');
    const dir = (await dialog.getByRole('status').innerText()).split('\n')[1];
    writeFileSync(join(dir, 'mine.txt'), 'By hand\n');
    writeFileSync(join(dir, 'zürich.key'), 'Ignored\n');
    await press('Close');
    await press('Release');
    await dialog.getByText('queued for sage').waitFor();
    await dialog.getByLabel('What you did').fill('I hid the drafts');
    await press('Release');
    await dialog.getByText(/Not on the branch, and kept in .*aside.*: zürich.key/).waitFor();
    await press('Close');
    await region('Changes').getByText('+By hand').waitFor();
    expect(existsSync(dir)).toBe(false);
  });

  test('a form keeps what is typed, speaks its own words, and offers only what works', async () => {
    const archived =
      '# Done\n\n## TASK-9: Long ago\n- **Status**: completed\n- **Completed At**: 2020-01-02T03:04:00Z\n';
    const team = makeTeam({ files: { [SAGE]: TYPED + archived.slice(6) }, roles: { riley: { role: 'Editor' } } });
    await team.ok('archive');
    const { page, region, dialog, press, act, visit, owner } = await open(team, '#/board?agent=kai', {
      viewport: { width: 390, height: 700 },
    });
    const task = async (number: number) => (await owner(`GET /tasks/${number}`)).body;
    await region('Needs you').getByText('TASK-2 → TASK-3 → TASK-2').waitFor();
    await press('Add task');
    expect(await dialog.getByLabel('Agent').inputValue()).toBe('kai');
    await dialog.getByLabel('Title').fill('  ');
    await press('Add task');
    const { y, height } = await dialog.getByText('Fill in "Title".').boundingBox();
    expect(y + height).toBeLessThan(700);
    expect(await dialog.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
    await dialog.getByLabel('Title').fill('Pasted');
    await dialog.getByLabel('Acceptance criteria').fill('- One\n- Two');
    await dialog.getByLabel('Depends on').fill('soon');
    await press('Add task');
    await dialog.getByText('Depends on: expected a task ID such as TASK-35', { exact: true }).waitFor();
    await dialog.getByLabel('Depends on').fill('');
    const shot = { name: 'shot.png', mimeType: 'image/png', buffer: Buffer.alloc(2_000_000) };
    await dialog.getByLabel('Attach').setInputFiles(shot);
    for (let times = 0; times < 3; times++) await page.keyboard.press('Escape');
    await dialog.getByText('Discard what you typed?').waitFor();
    await press('Keep it');

    let answer = () => {};
    const held = new Promise<void>((resolve) => {
      answer = resolve;
    });
    await page.route('**/api/tasks', (route) => held.then(() => route.continue()));
    await press('Add task');
    await dialog.getByRole('button', { name: 'Saving' }).waitFor();
    await page.keyboard.press('Escape');
    await dialog.getByRole('button', { name: 'Close' }).click({ force: true });
    expect(await dialog.locator('button').allInnerTexts()).toEqual(['Close', 'Saving…']);
    answer();
    await dialog.waitFor({ state: 'detached' });
    expect(await task(10)).toMatchObject({ agent: 'kai', criteria: ['One', 'Two'] });
    await visit('#/tasks/TASK-10');
    await press('Edit');
    await dialog
      .getByLabel('Attach')
      .setInputFiles({ name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('Ünd') });
    await press('Save');
    await dialog.waitFor({ state: 'detached' });
    expect((await task(10)).attachments.map(team.read)).toEqual([String(shot.buffer), 'Ünd']);
    await press('Assign');
    await dialog.getByLabel('Agent').selectOption('editor');
    await press('Assign');
    await dialog.waitFor({ state: 'detached' });
    expect(await task(10)).toMatchObject({ agent: 'riley', role: 'editor' });

    await visit('#/tasks/TASK-1');
    await press('Edit');
    const criteria = dialog.getByLabel('Acceptance criteria');
    await criteria.fill((await criteria.inputValue()).replace('acepts', 'accepts'));
    await press('Save');
    await dialog.waitFor({ state: 'detached' });
    expect(team.read(SAGE)).toContain(/ {2}- \[x\].*name\n\n/s.exec(TYPED)[0].replace('acepts', 'accepts'));
    await visit('#/tasks/TASK-3');
    await act('Unblock', 'no longer waits for TASK-2');
    await visit('#/tasks/TASK-4');
    await act('Unblock', 'no longer waits for TASK-1');
    await act('Assign');
    expect(await task(4)).toMatchObject({ status: 'queued', agent: 'morgan', dependsOn: [] });
    await act('Cancel task');
    expect([await task(3), await task(4)]).toMatchObject([{ dependsOn: [] }, { status: 'cancelled' }]);
    await visit('#/tasks/TASK-9');
    await region('Details').getByText('Jan 2, 2020').waitFor();
    expect(await page.locator('main').getByRole('button').allInnerTexts()).toEqual(['Reopen']);
  });

  test('work with no project shows its content, and the last Reject says that it blocks', async () => {
    const team = makeTeam({ settings: { review: { reviewer: 'owner', rounds: 1 } } });
    const { region, act, owner } = await open(team, '#/tasks/TASK-1');
    await owner('POST /tasks', { agent: 'sage', title: 'Write a note' });
    await team.ok('dispatch', 'sage');
    await region('Changes').getByText('+TASK-1').waitFor();
    await team.quiet();
    await region('Details').getByText('Tier').waitFor();
    await act('Reject', 'it is then blocked', { 'What must change': 'Too short' });
    expect((await owner('GET /tasks/1')).body.status).toBe('blocked');
  });

  test('Approve on a GitHub project waits out a pause, and then merges the pull request', async () => {
    const { hub, team } = await onGitHub({ ci_start: '0s' }, { settings: { review: { reviewer: 'owner' } } });
    hub.runs = () => green;
    await team.add('sage', 'Code');
    await team.beat();
    const { page, region, act, visit } = await open(team);
    await region('Merge queue').getByText('In review').waitFor();
    await act('Pause', '', {}, page.getByRole('banner'));
    await page.getByRole('banner').getByRole('button', { name: 'Resume' }).waitFor();
    await visit('#/tasks/TASK-1');
    await region('Details')
      .getByRole('link', { name: /pull\/1$/ })
      .waitFor();
    await act('Approve', 'on GitHub allow it. That waits until you resume the team.');
    await team.quiet();
    expect(team.onMain(hub.bare)).not.toContain('TASK-1.txt');
    await visit('#/');
    await region('Merge queue').getByText('Ready to merge').waitFor();
    await act('Resume', 'lifts every pause', {}, region('Needs you'));
    await team.beat();
    await region('Shipped').getByText('approved by owner').waitFor();
    expect(team.onMain(hub.bare)).toContain('TASK-1.txt');
  });

  test('the real Claude Code gets an answer while it works, and is stopped and paused', async () => {
    const ask = { name: 'mcp__crewtab__tell', input: { agent: 'owner', text: 'In EUR?' } };
    const write = { name: 'Write', input: { file_path: 'prices.txt', content: 'EUR\n' } };
    let isAnswered = false;
    const api = await scriptedMessagesApi(async (request) => {
      if (request.turn === 1) await until(() => isAnswered);
      return isAnswered && request.turn !== 1 ? { hang: true } : inTurn(ask, write)(request);
    });
    const models = { heartbeat: 'claude-haiku-4-5', work: 'claude-opus-4-5' };
    const team = makeTeam({ settings: { runner: 'claude-code', auth: 'api-key', models }, project: {}, env: api.env });
    const { page, region, dialog, press, act, owner } = await open(team);
    await owner('POST /tasks', { agent: 'sage', title: 'Set the prices' });
    await team.ok('dispatch', 'sage');
    await act('Answer', 'In EUR?', { Message: 'Yes, in euros.' });
    isAnswered = true;
    await until(() => api.requests.length > 2);
    expect(JSON.stringify(api.requests.at(-1).messages)).toContain('Yes, in euros.');

    await region('Running').getByText('Set the prices').click();
    await act('Stop', 'The work so far is saved');
    await page.getByText('Blocked. Stopped by the owner').waitFor();
    await region('Changes').getByText('+EUR').waitFor();
    expect(team.sessions()).toEqual([]);

    await act('Unblock');
    const before = api.requests.length;
    await team.ok('dispatch', 'sage');
    await until(() => api.requests.length > before);
    await press('Pause');
    await dialog.getByLabel('End the running sessions too').check();
    await press('Pause');
    await dialog.waitFor({ state: 'detached' });
    await team.quiet();
    expect((await owner('GET /tasks/1')).body).toMatchObject({ session: null, blockedReason: null, strikes: 0 });
  });
});
