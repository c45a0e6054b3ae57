import { expect, test } from 'vitest';
import { commitMessage } from '../../src/task/commit-message.ts';

const message = (template, title, summary = null) =>
  commitMessage(template, { id: 'TASK-7', agent: 'pax', title, summary });
const CONVENTIONAL = 'feat: {{title}} ({{id}})';

test.each([
  ['{{id}}: {{title}}', 'Add refunds.', 'TASK-7: Add refunds.'],
  ['[{{ agent }}] {{title}}', 'Keep {{id}} and $& as typed', '[pax] Keep {{id}} and $& as typed'],
  [CONVENTIONAL, 'Add refunds.', 'feat: add refunds (TASK-7)'],
  [CONVENTIONAL, 'API keys expire', 'feat: api keys expire (TASK-7)'],
  [CONVENTIONAL, 'fix(cart): Round down', 'fix(cart): round down (TASK-7)'],
  [CONVENTIONAL, 'word '.repeat(40), `feat: ${'word '.repeat(16)}word… (TASK-7)`],
])('the subject follows %s', (template, title, subject) => {
  expect(message(template, title)).toBe(`${subject}\n\nTask: TASK-7\n`);
});

test('the summary is wrapped, and loses no word', () => {
  const summary = `${'Refunds now round down. '.repeat(12)}\r\n\r\n- ${'x'.repeat(150)}\n  - indented`;
  const [, ...body] = message('{{title}}', 'Refunds', summary).split('\n');
  expect(body.filter((line) => line.length > (line.startsWith('xxx') ? 100 : 72))).toEqual([]);
  expect(body.join('').replace(/\s/g, '')).toBe(`${summary.replace(/\s/g, '')}Task:TASK-7`);
  expect(body).toContain('  - indented');
});

test("an agent's words give git, CI and release tools no orders", () => {
  const summary = 'Done [skip ci]\n---\n# Notes\nBREAKING CHANGE: all\n\nCo-authored-by: A <a@example.com>';
  expect(message('{{title}}', 'Refunds [ci skip]', summary)).toBe(
    'Refunds (ci skip)\n\nDone (skip ci)\n> ---\n> # Notes\n> BREAKING CHANGE: all\n\n> Co-authored-by: A <a@example.com>\n\nTask: TASK-7\n',
  );
});
