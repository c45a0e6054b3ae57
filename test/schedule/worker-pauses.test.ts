import { expect, test } from 'vitest';
import { chooseWorkers } from '../../src/engine/remote/choose-workers.ts';
import { pausesOnAll, workerPausesAfter } from '../../src/schedule/worker-pauses.ts';
import { MINUTE } from '../../src/task/time.ts';

const meet = (outcome, worker, pauses = [], now = 0) =>
  workerPausesAfter({ call: { outcome, runner: 'codex' }, reason: 'No', projectOf: () => 'site' }, worker, pauses, now);

test("a runner is paused for a label once it is for each of the label's workers", () => {
  const { pauses } = meet('unavailable', 'a');
  expect(pausesOnAll(['a', 'b'], pauses)).toEqual([]);
  expect(pausesOnAll(['a'], pauses)).toMatchObject([{ scope: 'runner', name: 'codex' }]);
});

test("a rate limit is not one worker's", () => {
  expect(meet('limited', 'a')).toBeNull();
});

test('workers that fail in turn are news once each', () => {
  let pauses = [];
  const news = ['a', 'b', 'a', 'b'].map((worker, turn) => {
    const paused = meet('unavailable', worker, pauses, turn * 31 * MINUTE);
    pauses = paused.pauses;
    return paused.fresh !== null;
  });
  expect(news).toEqual([true, true, false, false]);
});

test.each([
  [[], [], 'abc'],
  [['a'], [], 'bc'],
  [['a'], ['b'], 'c'],
  [[], ['a', 'b', 'c'], 'a'],
  [['a', 'b', 'c'], ['a'], 'bc'],
])('checks that are paused on %j and have failed on %j go to one of %s', (paused, failed, chosen) => {
  const pauses = paused.flatMap((worker) => meet('unprepared', worker).pauses);
  const job = { mode: 'checks', project: { name: 'site' } };
  expect(chooseWorkers(job, ['a', 'b', 'c'], pauses, failed).join('')).toBe(chosen);
});
