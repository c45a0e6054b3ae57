import { expect, test } from 'vitest';
import { inFormWords } from '../../../src/dashboard/page/actions/action.ts';
import { unblock } from '../../../src/dashboard/page/actions/on-task.ts';
import { resume } from '../../../src/dashboard/page/actions/on-team.ts';
import { colourAt } from '../../../src/dashboard/page/colours.ts';
import { dayName, eventText, moment, timezone } from '../../../src/dashboard/page/words.ts';

test("a time is the team's, and has its year unless that is this one", () => {
  timezone.value = 'Asia/Tokyo';
  expect(moment('2019-12-31T20:00:00Z')).toContain('2020');
  expect(dayName('2019-12-31')).toContain('2019');
  const now = new Date();
  expect(moment(now.toISOString()) + dayName(now.toLocaleDateString('sv', { timeZone: 'Asia/Tokyo' }))).not.toMatch(
    /\d{4}/,
  );
});

test('no two agents share a colour', () => {
  expect(new Set(Array.from({ length: 100 }, (_, at) => colourAt(at))).size).toBe(100);
});

test('Resume promises a start only where one follows', () => {
  const own = { scope: 'agent', name: 'kai' };
  expect(resume([own], 'kai').about).toBe('Work starts again at the next heartbeat.');
  expect(resume([own, { scope: 'team', name: '' }], 'kai').about).toContain('kai starts nothing');
  expect(resume([own, { scope: 'runner', name: 'codex' }], 'kai').about).toContain('the paused runner codex');
});

test('Unblock promises no session to submitted work', () => {
  expect(unblock('TASK-1', []).about).toContain('Submitted work goes back to its checks instead');
});

test("a refusal names the form's field, and no option of the command line", () => {
  const refusal = 'title: Too big: expected string to have <=500 characters\n  See crewtab add --help.';
  expect(inFormWords(refusal, [{ name: 'title', label: 'Title' }])).toBe('Title: at most 500 characters');
});

test("a timeline drops its task's ID only where that stands alone", () => {
  expect(eventText('TASK-2: reopened (kai)', 'TASK-2', 'kai')).toBe('reopened');
  expect(eventText('TASK-1, TASK-2: archived (kai)', 'TASK-2', 'kai')).toBe('TASK-1, TASK-2: archived');
});
