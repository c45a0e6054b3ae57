import { expect, test } from 'vitest';
import { git } from '../support/scratch.ts';
import { DILIGENT, holdUntil, makeTeam } from '../support/team.ts';
import { inChromium, open } from './in-chromium.ts';

const SAGE = 'queues/sage/TASK_QUEUE.md';

inChromium(() => {
  test('the board shows, filters and edits tasks, and follows commits and hand edits', async () => {
    const team = makeTeam({ files: { [SAGE]: '# Tasks\n\n## TASK-1: Write the article\n' } });
    const { page, url, region, cell, press, as } = await open(team, '#/board');
    await cell('sage', 'Queued').getByText('Write the article').waitFor();
    expect(page.url()).toBe(`${url}/#/board`);
    await page.reload();
    await region('Needs you').getByText('No heartbeat has run yet').waitFor();

    await team.ok('block', 'TASK-1', '--reason', 'The key has expired');
    await region('Needs you').getByText('The key has expired').waitFor();
    await cell('sage', 'Blocked').getByText('Escalated').waitFor();
    team.write({ [SAGE]: `${team.read(SAGE)}\n## TASK-2: Typed by hand\n` });
    await cell('sage', 'Queued').getByText('Typed by hand').waitFor();

    await page.keyboard.press('/');
    await page.keyboard.type('by hand');
    await cell('sage', 'Blocked').getByText('Write the article').waitFor({ state: 'detached' });
    await cell('sage', 'Queued').getByText('Typed by hand').click();
    await press('Edit');
    await page.getByLabel('Depends on').fill('TASK-9');
    await press('Save');
    expect(await page.getByRole('dialog').getByRole('alert').innerText()).toBe('There is no TASK-9 to depend on');
    await page.getByLabel('Depends on').fill('TASK-1');
    await press('Save');
    await region('Timeline')
      .getByText(/^edited(?! by hand)/)
      .waitFor();
    expect(team.git('log', '-1', '--format=%b')).toContain('Changed: dependsOn\n');

    await page.getByRole('link', { name: 'Activity' }).click();
    await region('What waits on what').getByText('Waits on TASK-1').waitFor();
    const card = region('What waits on what').getByRole('link').first();
    await press('Zoom in');
    await expect.poll(async () => (await card.boundingBox()).width, { timeout: 10_000 }).toBe(270);
    await team.ok('poll', 'Tabs or spaces?');
    await region('Polls').getByText('Tabs or spaces?').waitFor();
    const sage = as((await team.json('token', 'sage')).token);
    await sage('POST /tasks/1/reflect', { hurt: 'The key keeps expiring', confidence: 8 });
    await region('Insights').getByText('The key keeps expiring').waitFor();
    await page.getByRole('link', { name: 'Board' }).click();
    await region('kai').getByRole('button', { name: 'Tell' }).click();
    await page.getByLabel('Message').fill('Renew the key');
    await press('Tell');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await team.json('inbox', 'kai')).toMatchObject([{ from: 'owner', text: 'Renew the key' }]);
    const settings = team.read('crewtab.yaml');
    team.write({ 'crewtab.yaml': `${settings}reviev: none\n` });
    await region('Needs you').getByText('reviev').waitFor();
    team.write({ 'crewtab.yaml': settings });
    await region('Needs you').getByText('The key has expired').waitFor();
  });

  test('the owner watches a session, reads its diff and approves it', async () => {
    const work = `${holdUntil('go')}; echo '{"type":"command","command":"make feed"}'; ${holdUntil('end')}; ${DILIGENT}`;
    const review = { reviewer: 'owner', tier3: ['*.txt'], checklist: ['Security'] };
    const team = makeTeam({ project: {}, work, settings: { review } });
    const { page, region, cell, press } = await open(team, '#/board');
    await page.getByText('The queues are empty').waitFor();
    await press('Add task');
    await page.getByRole('dialog').getByLabel('Agent').selectOption('sage');
    await page.getByLabel('Title').fill('Add a feed');
    await page.keyboard.press('Enter');
    await cell('sage', 'Queued').getByText('Add a feed').waitFor();

    await team.ok('dispatch', 'sage');
    await cell('sage', 'In progress').getByText('Working').click();
    await region('Log').getByText('Live').waitFor();
    team.release('go');
    await region('Log').getByText('Ran: make feed').waitFor();
    team.release('end');
    await page.getByRole('link', { name: 'Board' }).first().click();
    await region('Needs you').getByRole('link', { name: 'Review', exact: true }).click();
    await region('Changes').getByText('+TASK-1').waitFor();
    await press('Approve');
    await page.getByLabel('Security').fill('It is one line of text');
    await press('Approve');
    await region('Changes').getByText('merged as').waitFor();
    expect(git(team.site, 'show', 'main:TASK-1.txt')).toBe('TASK-1');
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', approvedBy: 'owner' });

    await page.getByRole('link', { name: 'Activity' }).click();
    await region('The last day').getByRole('link', { name: 'TASK-1 work' }).waitFor();
    await region('Throughput').locator('canvas').waitFor();
  });

  test('a dialog that was left open approves no later work, and wipes nothing that was typed meanwhile', async () => {
    const work = `echo more >> code.js; ${DILIGENT}`;
    const team = makeTeam({ project: {}, work, settings: { review: { reviewer: 'owner' } } });
    await team.ok('add', 'sage', 'Add a feed', '--description', 'Use Atom', '--criterion', 'It validates');
    await team.runUntilIdle();
    const { page, region, press, owner } = await open(team);
    const refusal = (text: string) => page.getByRole('dialog').getByRole('alert').getByText(text).waitFor();
    await region('Needs you').getByRole('link', { name: 'Review', exact: true }).click();
    await press('Approve');
    await owner('POST /tasks/1/reject', { reason: 'Rewrite it' });
    await team.runUntilIdle();
    await press('Approve');
    await refusal('TASK-1 is not the work that you saw');
    await press('Close');

    await press('Edit');
    team.write({
      [SAGE]: team
        .read(SAGE)
        .replace('Use Atom', 'Use Atom, by hand')
        .replace(/.*It validates/, '$&\n$& twice'),
    });
    await page.getByRole('dialog').getByLabel('Description').fill('Use RSS');
    await page.getByRole('dialog').getByLabel('Acceptance criteria').fill('It is short');
    await press('Save');
    await refusal('Its criteria, now: It validates; It validates twice');
    expect((await owner('GET /tasks/1')).body).toMatchObject({ approvedBy: null, description: 'Use Atom, by hand' });
    expect((await owner('PATCH /tasks/1', { title: 'Mine', was: { title: 'Older' } })).status).toBe(409);
    expect((await owner('POST /tasks/1/approve', { textHash: 'older' })).status).toBe(409);
  });

  test('each question has its own answer, and each proposed rule its verdict', async () => {
    const team = makeTeam();
    const { page, region, press, act, as, owner } = await open(team);
    const sage = as((await team.json('token', 'sage')).token);
    for (const text of ['May I drop the free plan?', 'In EUR?']) await sage('POST /inbox/owner', { text });
    await region('Needs you').getByRole('listitem').filter({ hasText: 'In EUR?' }).getByRole('button').click();
    await page.getByLabel('Message').fill('Yes, EUR.');
    await press('Answer');
    await region('Needs you').getByText('In EUR?').waitFor({ state: 'detached' });
    expect((await owner('GET /status')).body.needsYou).toMatchObject([{ question: 'Q-1' }]);
    expect((await sage('POST /questions/Q-1/answer', { text: 'Yes' })).status).toBe(403);

    const row = (text: string) => region('Needs you').getByRole('listitem').filter({ hasText: text });
    for (const text of ['Pin versions', 'Skip tests'])
      await sage('POST /rules', { action: 'add', text, incident: 'It broke' });
    expect((await sage('POST /rules', { action: 'adopt', text: '2' })).status).toBe(403);
    await act('Decline', 'Skip tests', {}, row('Skip tests'));
    await act('Adopt', 'Pin versions', {}, row('Pin versions'));
    expect(team.read('RULES.md').match(/Pin versions|Skip tests/g)).toEqual(['Pin versions']);
    expect((await owner('POST /rules', { action: 'list' })).body).toEqual([]);
  });

  test('an attached screenshot is shown, and a file that only has its name is not', async () => {
    const { page, owner, region } = await open(makeTeam(), '#/board');
    const attach = [
      {
        name: 'shot.png',
        base64: (await page.screenshot({ clip: { x: 0, y: 0, width: 7, height: 7 } })).toString('base64'),
      },
      { name: 'fake.png', base64: btoa('<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>') },
    ];
    await owner('POST /tasks', { agent: 'sage', title: 'Mend the page', attach, verify: 'npm test' });
    await page.getByText('Mend the page').click();
    await region('Verify').getByText('npm test: not run').waitFor();
    await region('Attached files').getByRole('link', { name: 'fake.png' }).waitFor();
    const pictures = region('Attached files').getByRole('img');
    expect(await pictures.evaluate((img) => img.decode().then(() => [img.alt, img.naturalWidth]))).toEqual([
      'shot.png',
      7,
    ]);
  });

  test('hostile text stays text', async () => {
    const team = makeTeam();
    const { page, owner, region } = await open(team, '#/board');
    const title = '<img src=x onerror="document.title=1"></script><b>bold</b>';
    const description = `**Mind** ${title} [click](javascript:alert(1)) ![plot](http://127.0.0.1:9/a.png)`;
    await owner('POST /tasks', { agent: 'sage', title, description, criterion: [title] });
    await page.getByText(title).click();
    await region('Description').waitFor();
    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(title);
    expect(await page.locator('main').locator('img, script, b').count()).toBe(0);
    expect(await region('Description').locator('strong').textContent()).toBe('Mind');
    expect(await region('Description').getByRole('link').allTextContents()).toEqual(['plot']);
  });
});
