import { expect, test } from 'vitest';
import { noteWindows } from '../../src/store/local/usage-windows.ts';
import { makeTeam } from '../support/team.ts';
import { inChromium, open } from './in-chromium.ts';

const tasks = (count: number, from: number, fields = '') =>
  Array.from({ length: count }, (_, at) => `## TASK-${from + at}: Number ${from + at}\n${fields}\n`).join('');

inChromium(() => {
  test('Back, reload and an old link keep the reader where they were, until the server is gone', async () => {
    const team = makeTeam({
      files: {
        'queues/sage/TASK_QUEUE.md': tasks(130, 1),
        'queues/kai/TASK_QUEUE.md': tasks(8, 201, '- **Status**: blocked\n- **Blocked Reason**: No key\n'),
        'queues/morgan/TASK_QUEUE.md': '# Tasks\n\n- [ ] Not a task yet\n',
        'queues/riley/TASK_QUEUE.md':
          '## TASK-300: Unsure\n- **Status**: maybe\n\n## TASK-301: Too\n- **Priority**: soon\n',
      },
    });
    const phone = { viewport: { width: 390, height: 700 } };
    const { page, url, region, cell, press, server } = await open(team, '#/board?agent=sage&status=queued', phone);
    await region('Needs you').getByText('"maybe" (and 1 more, in TASK-301)').waitFor();
    await region('Needs you').getByText('queues/morgan/TASK_QUEUE.md:3').waitFor();
    await region('Needs you').getByRole('button', { name: '6 more' }).click();
    await press('70 more');
    const card = cell('sage', 'Queued').getByText('Number 100');
    await card.scrollIntoViewIfNeeded();
    const where = await page.evaluate('new Promise((done) => requestAnimationFrame(() => done(scrollY)))');
    expect(where).toBeGreaterThan(5000);
    const isBack = async () => {
      await region('Needs you').getByText('TASK-208').waitFor();
      await card.waitFor();
      await expect.poll(() => page.evaluate('scrollY'), { timeout: 10_000 }).toBe(where);
    };
    await card.click();
    await region('Details').waitFor();
    expect(await page.evaluate('scrollY')).toBe(0);
    await page.goBack();
    await isBack();

    const other = await page.context().newPage();
    await other.goto(`${url}/?token=of-an-earlier-start`);
    await other.getByRole('region', { name: 'Shipped' }).waitFor();
    await other.close();
    // What needs the owner then comes last, and pushes the board down.
    await page.route('**/api/status', (route) => card.waitFor().then(() => route.continue()), { times: 1 });
    await page.reload();
    await isBack();

    server.kill();
    const { y, height } = await page.getByRole('alert').filter({ hasText: 'Run crewtab dashboard' }).boundingBox();
    expect([y >= 0, Math.round(y + height) <= 700]).toEqual([true, true]);
    expect(
      await page.evaluate(`document.elementFromPoint(195, ${y + height / 2}).closest("[role=alert]") !== null`),
    ).toBe(true);
  });

  test("on a phone, a night's cost is whole, in the team's zone, and needs no mouse", async () => {
    const work = `[ "$CREWTAB_AGENT" = kai ] || echo '{"type":"usage","usd":1.5}'
      crewtab block "$CREWTAB_TASK" --reason "The CMS refuses us" --need "a new key"`;
    const triage = `echo '{"actions":[{"type":"reply","to":"owner","text":"I will mind that"}]}'`;
    const team = makeTeam({ work, triage, settings: { timezone: 'Asia/Tokyo' } });
    const phone = { viewport: { width: 390, height: 700 }, timezoneId: 'America/Lima' };
    const { page, region, owner } = await open(team, '', phone);
    for (const agent of ['sage', 'kai']) {
      await owner('POST /tasks', { agent, title: 'Publish' });
      await team.ok('dispatch', agent);
      await team.quiet();
    }
    await page.locator('.spend').getByText('$1.50+').waitFor();
    await region('Needs you').getByText('(sage) is blocked: The CMS refuses us — Needs: a new key').waitFor();
    await owner('POST /inbox/riley', { text: 'Mind the key' });
    await team.ok('heartbeat', 'riley');
    await region('Replies').getByText('I will mind that').waitFor();
    await page.getByText("the team's zone, Asia/Tokyo").waitFor();

    noteWindows(team.root, 'claude-code', [{ minutes: 300, percent: 42.5, resetsAt: Date.now() + 3_600_000 }]);
    // The workers' own tests have a Redis. This one stands in for its answer.
    const workers = [{ name: 'studio', labels: ['mac'], running: 1, sessions: 2, version: '0.1.0', finishing: false }];
    const json = { ...(await owner('GET /status')).body, workers };
    await page.route('**/api/status', (route) => route.fulfill({ json }));
    await page.reload();
    await region('Usage windows').getByText('42% used').waitFor();
    await region('Workers').getByText('1 of 2 busy').waitFor();

    await page.getByRole('link', { name: 'Activity' }).click();
    await region('The last day').getByText('sessions, with costs').press('Enter');
    const { started } = (await owner('GET /sessions')).body.sessions.find(({ agent }) => agent === 'sage');
    const inTokyo = new Date(started).toLocaleTimeString('en-US', { timeZone: 'Asia/Tokyo', timeStyle: 'short' });
    const row = await region('The last day').getByRole('row', { name: 'TASK-1' }).innerText();
    expect(row.replace(/\s/g, ' ')).toMatch(new RegExp(`\\$1\\.50.* ${inTokyo.replace(/\s/g, ' ')}`));
    await region('Cost by agent').getByText('As a table').press('Enter');
    await region('Cost by agent').getByRole('cell', { name: 'unknown' }).first().waitFor();
    const { x, width } = await region('By agent').getByRole('cell', { name: '$1.50' }).boundingBox();
    expect(x + width).toBeLessThan(390);
    // While one period is being read, the last one's figures are gone.
    await page.route('**/api/stats?since=12h', () => {}, { times: 1 });
    await page.getByLabel('Period').selectOption('12h');
    await region('By agent').waitFor({ state: 'detached' });
    await page.reload();
    await region('Cost by agent').getByRole('listitem').filter({ hasText: 'sage' }).getByText('$1.50').waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  });
});
