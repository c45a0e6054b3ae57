import { expect, test } from 'vitest';
import { nextGateStep } from '../../src/schedule/gate.ts';
import { planStarts } from '../../src/schedule/plan.ts';
import { simulate } from './simulation.ts';

test('ten agents finish 2,500 tasks in two months of crashes, limits and clock changes, and pass no cap', () => {
  const seen = simulate({ seed: Number(process.env.SEED ?? 1) });
  if (process.env.SEED) console.log(seen);
  const troubles = ['crashed', 'stalled', 'limited', 'unavailable', 'unprepared', 'budget', 'fallbacks', 'escalations'];
  for (const trouble of [...troubles, 'reboots', 'clockChanges']) expect(seen[trouble], trouble).toBeGreaterThan(0);
  expect(seen.pauseNotices).toBeLessThanOrEqual(seen.outages);
});

const free = (row) => ({ ...row, countedUsd: 0 });

test.each([
  ['forgets what is running', () => ({ running: [] }), /twice at once|two sessions|limits.sessions is/],
  ['forgets what was spent', ({ spending }) => ({ spending: spending.map(free) }), /usd_per_\w*day is passed/],
  ['ignores pauses', () => ({ pauses: [] }), /retried without end/],
  ['ignores dependencies', () => ({ statusOf: () => 'completed' }), /before its dependency/],
  ['overlooks a task', () => ({ faulty: new Set(['TASK-7']) }), /TASK-7 is starved/],
])('the simulation catches a planner that %s', (_, blind, fault) => {
  const plan = (state, agents) => planStarts({ ...state, ...blind(state) }, agents);
  expect(() => simulate({ plan })).toThrow(fault);
});

test.each([
  ['takes the checks as passed', () => ({ checks: { kind: 'passed' } }), /fails its checks/],
  ['asks for no review', () => ({ policy: null }), /without its review/],
  ['overlooks a conflict', () => ({ merge: { kind: 'ready' } }), /must not be merged/],
])('the simulation catches a gate that %s', (_, blind, fault) => {
  expect(() => simulate({ gate: (state) => nextGateStep({ ...state, ...blind() }) })).toThrow(fault);
});
