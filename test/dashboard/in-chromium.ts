import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/os/find-program.ts';
import { lacks } from '../support/needs.ts';
import type { TestTeam } from '../support/team.ts';
import { serve } from './serve.ts';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => findProgram(name, { PATH: process.env.PATH ?? '' }))
  .find((path) => path !== null);

let browser: Browser;

/** Tests that share one browser. */
export function inChromium(tests: () => void) {
  describe.skipIf(lacks('Chromium', executablePath ? null : 'it is not on PATH'))('in Chromium', () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/** The team's dashboard, at `place`. An error in the page, or a request to anywhere else, fails the test. */
export async function open(team: TestTeam, place = '', options: BrowserContextOptions = {}) {
  const served = await serve(team);
  const context = await browser.newContext({ locale: 'en-US', ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(served.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(served.link + place);
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const cell = (agent: string, status: string) => region(agent).getByRole('list', { name: status });
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const dialog = page.getByRole('dialog');
  /** Opens a dialog, waits for its `promise`, fills it in by label and sends it. */
  async function act(verb: string, promise = '', typed: Record<string, string> = {}, within = page.locator('main')) {
    await within.getByRole('button', { name: verb, exact: true }).click();
    if (promise) await dialog.getByText(promise).waitFor();
    for (const [label, text] of Object.entries(typed)) await dialog.getByLabel(label).fill(text);
    await dialog.locator('[type=submit]').click();
    await dialog.waitFor({ state: 'detached' });
  }
  const visit = (hash: string) => page.goto(`${served.url}/${hash}`);
  return { ...served, page, region, cell, press, dialog, act, visit };
}
