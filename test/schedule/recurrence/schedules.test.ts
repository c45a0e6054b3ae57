import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextRun } from '../../../src/schedule/recurrence/next-run.ts';
import { readRepeat } from '../../../src/schedule/recurrence/read-repeat.ts';

const next = (spelling, origin, after, timezone) =>
  nextRun(readRepeat(spelling), { origin: Date.parse(origin), after, timezone });

/** Each run is completed `late` minutes after it is due. */
function runs(spelling, origin, count, timezone = 'UTC', late = 7) {
  let due = Date.parse(origin);
  return Array.from({ length: count }, () => {
    due = next(spelling, origin, due + late * 60_000, timezone);
    return new Date(due).toISOString().slice(5, 16).replace('T', ' ');
  });
}

const NY = 'America/New_York';

test.each([
  ['Daily', '04-15 10:00'],
  ['every day.', '04-15 10:00'],
  ['Every 2 days', '04-16 10:00'],
  ['every other week', '04-28 10:00'],
  ['weekly', '04-21 10:00'],
  ['once a month', '05-14 10:00'],
  ['1h30m', '04-14 11:30'],
  ['every hour', '04-14 11:00'],
  ['@daily', '04-15 00:00'],
  ['weekdays at 9am', '04-15 09:00'],
  ['every Monday and Thursday at 17:30', '04-16 17:30'],
  ['daily at 12am', '04-15 00:00'],
  ['"0 9 * * MON"', '04-20 09:00'],
  ['0 9 \\* \\* 7', '04-19 09:00'],
  ['0 9 * * sat-sun', '04-18 09:00'],
  ['*/20 * * * *', '04-14 10:20'],
  // Either day field will do, unless one starts with a star.
  ['0 9 1 * 5', '04-17 09:00'],
  ['0 9 */2 * 1', '04-27 09:00'],
])('%s, begun on Tuesday 14 April at 10:00, is next due %s', (spelling, due) => {
  expect(runs(spelling, '2026-04-14T10:00Z', 1)).toEqual([due]);
});

test('what is no schedule, or never comes, is not read as one', () => {
  const bad = ['often', '5', '30s', '0 days', 'biweekly', '@reboot', '* * * *', '* * * * * *', '60 * * * *'];
  const worse = ['0 0 30 2 *', '0 9 * * 5-1', '*/0 * * * *', 'daily at 25:00', '99999 years', 'every', 'constructor'];
  expect([...bad, ...worse].filter((spelling) => readRepeat(spelling) !== null)).toEqual([]);
});

test.each(['30 2 * * *', '30 2 * * 0-6', 'daily'])('%s runs once on the day that has no 02:30', (spelling) => {
  const [before, during, after] = runs(spelling, '2026-03-06T07:30Z', 3, NY);
  expect([before, after]).toEqual(['03-07 07:30', '03-09 06:30']);
  expect(during).toMatch(/^03-08 07:[03]0$/);
});

test.each(['30 1 * * *', 'daily'])('%s runs once on the day that has 01:30 twice', (spelling) => {
  for (const late of [0, 7, 40, 60, 70])
    expect(runs(spelling, '2026-10-31T05:30Z', 3, NY, late)).toEqual(['11-01 05:30', '11-02 06:30', '11-03 06:30']);
});

test('lists of times keep to the wall clock, and hourly runs to real hours', () => {
  expect(runs('30 1,13 * * *', '2026-10-31T17:30Z', 2, NY)).toEqual(['11-01 05:30', '11-01 18:30']);
  expect(runs('30 2,14 * * *', '2026-03-07T19:30Z', 2, NY)).toEqual(['03-08 07:00', '03-08 18:30']);
  expect(runs('0 */12 * * *', '2026-10-31T16:00Z', 2, NY)).toEqual(['11-01 04:00', '11-01 17:00']);
  for (const spelling of ['0 * * * *', 'hourly'])
    expect(runs(spelling, '2026-11-01T04:00Z', 3, NY)).toEqual(['11-01 05:00', '11-01 06:00', '11-01 07:00']);
});

test('intervals do not drift, and missed runs are passed over', () => {
  expect(runs('monthly', '2026-01-31T09:00Z', 3)).toEqual(['02-28 09:00', '03-31 09:00', '04-30 09:00']);
  expect(runs('daily', '2026-01-01T09:00Z', 300, 'Europe/Berlin', 200).at(-1)).toBe('10-28 09:00');
  expect(runs('6h', '2026-01-01T00:00Z', 2, 'UTC', 25 * 60)).toEqual(['01-02 06:00', '01-03 12:00']);
});

test('every cron expression that lint accepts has a next run', () => {
  const part = (high) => {
    const n = fc.integer({ min: 0, max: high + 1 });
    const forms = [
      fc.constant('*'),
      n.map(String),
      n.map((step) => `*/${step}`),
      fc.tuple(n, n).map((pair) => pair.join(',')),
      fc.tuple(n, n, n).map(([a, b, step]) => `${a}-${a + b}/${step}`),
    ];
    return fc.oneof(...forms);
  };
  const after = Date.parse('2026-04-14T10:00Z');
  const check = (fields) => {
    fc.pre(readRepeat(fields.join(' ')) !== null);
    expect(next(fields.join(' '), '2026-01-01', after, NY)).toBeGreaterThan(after);
  };
  fc.assert(fc.property(fc.tuple(...[59, 23, 31, 12, 7].map(part)), check), { seed: 1, numRuns: 200 });
});
