import { expect, test } from 'vitest';
import { readCi } from '../../../src/forge/github/ci.ts';
import { failingPart } from '../../../src/forge/github/job-log.ts';

/** Each workflow run is `[name, event, conclusion, jobs]`, oldest first. */
function ciOf(runs, ignored = []) {
  const workflows = runs.map(([name, event, conclusion], id) => ({
    id,
    name,
    workflow_id: name,
    event,
    conclusion,
    check_suite_id: id,
  }));
  const checks = runs.flatMap(([, , , jobs], id) =>
    Object.entries(jobs).map(([name, conclusion]) => ({
      id,
      name,
      conclusion,
      check_suite: { id },
      app: { slug: 'github-actions' },
    })),
  );
  const list = async (path) =>
    (path === '/actions/runs' ? workflows : path.endsWith('/check-runs') ? checks : []).toReversed();
  return readCi({ list }, 'abc', ignored);
}
const read = async (runs, ignored = []) =>
  (await ciOf(runs, ignored)).jobs.map(({ name, state }) => `${name} ${state}`).sort();

const pr = (conclusion, jobs, name = 'CI') => [name, 'pull_request', conclusion, jobs];
const [failed, passed] = ['failure', 'success'].map((ending) => pr(ending, { test: ending }));

test.each([
  ['a newer run replaces a failure', [failed, passed], ['test passed']],
  ['a newer failure replaces a pass', [passed, failed], ['test failed']],
  ['a skipped run replaces nothing', [failed, pr('skipped', { test: 'skipped' })], ['test failed']],
  [
    "another workflow's job of that name is another job",
    [failed, pr('success', { test: 'success' }, 'Docs')],
    ['test failed', 'test passed'],
  ],
  ['a run that has no job yet replaces a pass', [passed, pr(null, {})], ['CI pending']],
  ['a workflow between two jobs has not ended', [pr(null, { build: 'success' })], ['CI pending', 'build passed']],
  ['a broken workflow file fails', [pr('startup_failure', {})], ['CI failed']],
  ['a run that needs approval is stuck', [pr('action_required', {})], ['CI stuck']],
  ['a cancelled run is stuck', [pr('cancelled', { test: 'cancelled' })], ['test stuck']],
  [
    "a push's run gives way to its pull request's",
    [['CI', 'push', 'cancelled', { test: 'cancelled' }], passed],
    ['test passed'],
  ],
])('%s', async (_, runs, expected) => {
  expect(await read(runs)).toEqual(expected);
});

test.each([
  ['a run that was skipped at once', ['Dependabot', 'push', 'skipped', { merge: 'skipped' }]],
  ["a CLA bot's run", ['CLA', 'pull_request_target', 'success', { signed: 'success' }]],
  ['an ignored job', ['Deploy', 'push', null, { preview: null }]],
  ['an ignored workflow', ['Preview', 'push', null, {}]],
])('%s does not show that Actions has begun', async (_, early) => {
  const began = async (runs) => (await ciOf(runs, ['preview'])).actionsBegan;
  expect([await began([early]), await began([early, passed])]).toEqual([false, true]);
});

test('a job is ignored by its name, with its matrix, or by its workflow', async () => {
  const runs = [
    pr(null, { 'e2e (firefox)': 'failure', e2e: null, 'e2e-lint': 'success' }),
    pr('failure', { deploy: 'failure' }, 'Preview'),
  ];
  expect(await read(runs, ['E2E', 'Preview'])).toEqual(['e2e-lint passed']);
});

test('the failing part of a long log keeps its command, its early failures and its end', () => {
  const noise = (word) => Array.from({ length: 5000 }, (_, at) => `${word} ${at}`);
  const lines = [
    ...['##[group]Run npm ci', '##[endgroup]', ...noise('fetched')],
    ...[
      '##[group]Run npm test',
      'env:',
      '  PLACE: here',
      '##[endgroup]',
      '\u001b[31mFAIL\u001b[0m refunds',
      ...noise('ok'),
    ],
    ...['##[error]Process completed with exit code 1.', 'Post job cleanup.', ...noise('cleaned')],
  ];
  const part = failingPart(`\uFEFF${lines.map((line) => `2026-01-01T00:00:00.1234567Z ${line}\r\n`).join('')}`, 2000);
  expect(part).toMatch(
    /^Run npm test\nFAIL refunds\n…\nok \d+\n[\s\S]*ok 4999\nError: Process completed with exit code 1.$/,
  );
  expect(part.length).toBeLessThan(2000);
});
