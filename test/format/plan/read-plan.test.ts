import { expect, test } from 'vitest';
import { readPlan } from '../../../src/format/plan/read-plan.ts';

const PLAN = `The approach.

## STEP-1: Add the refunds table

- **Agent**: pax
- **Verify**: \`npm test -- step-1.test.js\`
- **Acceptance Criteria**:
  - A refund cannot exceed its payment

## STEP-2: Document refunds

- **Agent**: sage
- **Depends On**: STEP-1, TASK-7

Use the names from STEP-1.
`;

const read = (text) => readPlan(text, 'plan.md');

test('a plan is read as prose and steps, and a command stays as it was typed', () => {
  expect(read(PLAN)).toMatchObject({
    approach: 'The approach.',
    problems: [],
    steps: [
      {
        id: 'STEP-1',
        agent: 'pax',
        verify: ['npm test -- step-1.test.js'],
        criteria: ['A refund cannot exceed its payment'],
        description: '',
      },
      { id: 'STEP-2', agent: 'sage', dependsOn: ['STEP-1', 'TASK-7'], description: 'Use the names from STEP-1.' },
    ],
  });
});

test.each([
  ['CRLF and a BOM', `\uFEFF${PLAN.replaceAll('\n', '\r\n')}`],
  ['other spellings', PLAN.replace(/## STEP-/g, '### Step ').replace('STEP-1, ', 'step 1 and ')],
  ['plain labels', PLAN.replace(/\*\*/g, '').replace('Agent: pax', 'agent: @Pax')],
  ['a step with no number', PLAN.replace('STEP-2:', 'STEP:')],
])('%s give the same plan', (_, text) => {
  expect(read(text)).toEqual(read(PLAN));
});

test.each([['1'], ['#1'], ['\n  - STEP-1'], ['Step 1 (needs its 2 tables)']])('Depends On: %j is a step', (value) => {
  expect(read(PLAN.replace('STEP-1, TASK-7', value)).steps[1].dependsOn).toEqual(['STEP-1']);
});

test.each([
  ['## STEP-2:', '## TASK-2:', /TASK-2 is a task's ID/],
  ['## STEP-2:', '## STEP-2.1:', /whole number/],
  ['## STEP-2:', '## STEP-2b:', /step/],
  ['- **Agent**: sage', '- **Agent**: sage\n- **Approved By**: owner', /STEP-2 has a field .*: Approved By/],
  ['- **Agent**: sage', '- **Agent**: sage\n- **Priority**: soonish', /^STEP-2 has an unreadable Priority/],
  ['## STEP-2:', '## Also:', /looks like a step/],
  ['## STEP-2:', '### Also:', /looks like a step/],
  ['## STEP-1:', '## First:', /looks like a step/],
  ['Document refunds', 'Document refunds (ON HOLD)', /^STEP-2 has a title that may say that it is not to start/],
  ['## STEP-2:', '## Not now\n\n## STEP-2:', /^STEP-2 stands under a heading that says set aside/],
  ['## STEP-1:', '## Later (v2)\n\n### STEP-1:', /^STEP-1 stands under/],
  ['- **Agent**: pax', '- **Agent**: pax\n\n```', /STEP-\d/],
])('%j typed as %j is an error, and no step is lost in silence', (was, typed, message) => {
  const errors = read(PLAN.replace(was, typed)).problems.filter(({ severity }) => severity === 'error');
  expect(errors[0].message).toMatch(message);
});

test('a section between or after the steps is part of the approach, and a heading that only groups them is not', () => {
  const text = `${PLAN.replace('## STEP-2', '## Phase 2\n\n## STEP-2')}\n## Notes\n\nLeave the API alone.\n`;
  expect(read(text)).toMatchObject({ approach: 'The approach.\n\n## Notes\n\nLeave the API alone.', problems: [] });
});

test('a heading over prose, which a queue would warn of, is no problem in a plan', () => {
  const text =
    '## The main risks\n\nFew.\n\n## Out of scope\n\nTax.\n\n## STEP-1: One\n\n- **Agent**: sage\n\n## Open questions\n\nNone.\n';
  expect(readPlan(text, 'plan.md').problems).toEqual([]);
});
