import { expect, test } from 'vitest';
import { nextGateStep } from '../../src/schedule/gate.ts';
import { planStarts } from '../../src/schedule/plan.ts';
import { planUpkeep } from '../../src/schedule/upkeep.ts';
import { simulate } from './simulation.ts';

test('ten agents finish 2,500 tasks in two months of crashes, limits and clock changes, and pass no cap', () => {
  const seen = simulate({ seed: Number(process.env.SEED ?? 1) });
  if (process.env.SEED) console.log(seen);
  const troubles = ['crashed', 'stalled', 'limited', 'unavailable', 'unprepared', 'budget', 'fallbacks', 'escalations'];
  for (const trouble of [...troubles, 'reboots', 'clockChanges', 'goalsReached', 'budgetsRaised', 'chore cancel-parts'])
    expect(seen[trouble], trouble).toBeGreaterThan(0);
  for (const step of ['sideBySide', 'secondSessions', 'gate queue', 'batch land', 'batchesSplit'])
    expect(seen[step], step).toBeGreaterThan(0);
  expect(seen.pauseNotices).toBeLessThanOrEqual(seen.outages);
});

const free = (row) => ({ ...row, countedUsd: 0 });

test.each([
  ['forgets what is running', () => ({ running: [] }), /twice at once|two sessions|limits.sessions is|two batches/],
  ['forgets what was spent', ({ spending }) => ({ spending: spending.map(free) }), /usd_per_\w*day is passed/],
  ["forgets a goal's cost", () => ({ goalSpending: new Map() }), /goal's budget is passed/],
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
  ['does not wait for its turn', () => ({ hasTurn: true }), /under a batch/],
])('the simulation catches a gate that %s', (_, blind, fault) => {
  expect(() => simulate({ gate: (state) => nextGateStep({ ...state, ...blind() }) })).toThrow(fault);
});

test.each([
  ['lands a batch unchecked', (verdicts) => ({ kind: 'land', count: verdicts.length }), /has had none/],
  ['checks what has passed', () => ({ kind: 'check', count: 1 }), /checked again/],
])('the simulation catches a merge queue that %s', (_, split, fault) => {
  expect(() => simulate({ split })).toThrow(fault);
});

const SHORT = { tasks: 300, days: 40 };

test('with plans: auto, goals end with no approval from the owner', () => {
  const seen = simulate({ ...SHORT, plans: 'auto' });
  expect(seen['chore approve']).toBe(seen.plansApproved);
  expect(seen.goalsReached).toBeGreaterThan(10);
});

const without = (state, hidden) => ({ tasks: state.tasks.filter((task) => !hidden(task)) });
const isEarly = ({ kind, plansApproved }) => kind === 'goal' && plansApproved === 0;

test.each([
  ['does not see a goal with no plan', (state) => without(state, isEarly), /before its approval/],
  ['never judges a result', (state) => without(state, (task) => task.plansApproved > 0), /open for ever|budget is/],
  ['never plans', ({ tasks }) => ({ faulty: new Set(tasks.filter(isEarly).map(({ id }) => id)) }), /open for ever/],
])('the simulation of goals catches a planner that %s', (_, blind, fault) => {
  const plan = (state, agents) => planStarts({ ...state, ...blind(state) }, agents);
  expect(() => simulate({ ...SHORT, plan })).toThrow(fault);
});

test('the simulation catches upkeep that approves unasked, or twice', () => {
  const unasked = (state) => planUpkeep({ ...state, settings: { ...state.settings, plans: 'auto' } });
  expect(() => simulate({ ...SHORT, upkeep: unasked })).toThrow(/without its approval/);
  const twice = (state) => planUpkeep(state).flatMap((chore) => (chore.kind === 'approve' ? [chore, chore] : chore));
  expect(() => simulate({ ...SHORT, plans: 'auto', upkeep: twice })).toThrow(/carried out twice/);
});
