import { expect, test } from 'vitest';
import { pausesAfter } from '../../src/schedule/after-call.ts';
import { MINUTE, SECOND, timestamp } from '../../src/task/time.ts';

test('sessions that meet a limit together pause the runner for one retry_delay, and their next try for two', () => {
  const state = { pauses: [], spending: [] };
  const meetLimit = (started, ended) => {
    const times = { started: timestamp(started), ended: timestamp(ended) };
    const call = { ...times, mode: 'work', runner: 'codex', model: 'big', outcome: 'limited' };
    const outage = { call, reason: 'limited', resetsAt: null, projectOf: () => null };
    const { pauses, fresh } = pausesAfter(outage, state, { retry_delay: MINUTE }, ended);
    state.pauses = pauses;
    state.spending.push(call);
    return [Date.parse(pauses[0].until) / SECOND, fresh !== null];
  };
  expect([1, 2, 3].map((second) => meetLimit(0, second * SECOND))).toEqual([
    [61, true],
    [61, false],
    [61, false],
  ]);
  expect(meetLimit(70 * SECOND, 80 * SECOND)).toEqual([200, false]);
});
