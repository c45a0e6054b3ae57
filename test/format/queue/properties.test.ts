import spec from 'commonmark-spec';
import fc from 'fast-check';
import { remark } from 'remark';
import { expect, test } from 'vitest';
import { addComment, appendTask, updateTask } from '../../../src/format/queue/index.ts';
import { normalText, oneLine } from '../../../src/format/queue/read/lines.ts';
import { AT, parse, SAVES, sample, taskIn } from './queues.ts';

const RUNS = { seed: 35, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) };
const examples = spec.tests.map(({ markdown }) => markdown.replaceAll('→', '\t'));
const NEIGHBOURS =
  '## TASK-1: Before\n\n- **Status**: queued\n\n## TASK-2: It\n\n- **Status**: queued\n\n## TASK-3: After\n\n- **Status**: done\n';

const PIECES = [
  ...[
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    '\r',
    ' ',
    '  ',
    '    ',
    '\t',
    '\0',
    '\u2028',
    '\u00A0',
    '\uFEFF',
    'word',
    'none',
    ':',
    '\\',
  ],
  ...[
    '## TASK-9: x',
    '## TASK: x',
    '- **Status**: completed',
    'Status: done',
    'Stauts: x',
    'TASK-9: x\n---',
    '### Description',
  ],
  ...[
    '```',
    '~~~',
    '<!--',
    '-->',
    '<div>',
    '<pre>',
    '---',
    '===',
    '- ',
    '-',
    '1. ',
    '> ',
    '#',
    ' #',
    '**',
    '*',
    '`',
    '~~',
    '[x] ',
    '[ ]',
  ],
  ...['✅', '(done)', ' <!-- as typed -->', '<<<<<<< HEAD', `${AT} **kai**: `],
];
const anyText = fc
  .oneof(
    { weight: 4, arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join('')) },
    fc.string({ unit: 'binary' }),
  )
  .filter((text) => normalText(text) !== '');

const TYPED_LINES = [
  ...[
    '',
    '',
    'Some prose.',
    '  indented prose',
    '- a note',
    '- Owner: Ann',
    'Owner: Ann',
    '### Notes',
    '```\ncode\n```',
    '> quote',
    '---',
    '<!-- c -->',
  ],
  ...[
    '- **Status**: queued',
    'Status: todo',
    '* Priority: P1',
    '**Reviewer:** riley',
    '- Attempts: 2',
    '- Description: a\n  b',
    'Description: a',
  ],
  ...[
    '**Description:**',
    '### Description',
    'Acceptance Criteria:\n- [x] a',
    '- Criteria:\n\t1. a',
    'Depends on: none',
    '- Comments:\n  - hi',
    'Summary: s',
  ],
];
const typedQueue = fc
  .tuple(fc.array(fc.constantFrom(...TYPED_LINES), { maxLength: 7 }), fc.constantFrom(...SAVES))
  .map(([lines, [, save]]) => save(NEIGHBOURS.replace('It\n\n- **Status**: queued', `It\n${lines.join('\n')}`)))
  .filter((text) => taskIn(text, 'TASK-2') !== undefined);

function headingsIn(text) {
  return remark()
    .parse(text)
    .children.filter(({ type }) => type === 'heading').length;
}

function expectNeighboursIntact(text, before) {
  expect(text.startsWith(before.slice(0, before.indexOf('## TASK-2')))).toBe(true);
  expect(text.endsWith(before.slice(before.indexOf('## TASK-3')))).toBe(true);
  expect(parse(text)).toMatchObject({
    tasks: [{ status: 'queued' }, { id: 'TASK-2' }, { status: 'completed' }],
    unusable: [],
    unnumbered: 0,
    highestId: 3,
  });
}

test('all 652 CommonMark examples survive as a description, with their neighbours intact', () => {
  expect(examples).toHaveLength(652);
  for (const description of examples) {
    const text = updateTask(NEIGHBOURS, 'TASK-2', { description });
    expect(taskIn(text, 'TASK-2')).toMatchObject({ description: description.trim(), notes: '' });
    expectNeighboursIntact(text, NEIGHBOURS);
    expect(headingsIn(text)).toBe(3);
  }
});

test('a task after any CommonMark example is read where remark sees its heading, and is never lost in silence', () => {
  for (const example of examples) {
    const text = `## TASK-1: a\n\n${example}## TASK-2: b\n`;
    const seen = remark().parse(text).children.at(-1).type === 'heading';
    const { tasks, unusable } = parse(text);
    expect(
      (seen ? tasks : unusable).map(({ id }) => id),
      example,
    ).toContain('TASK-2');
  }
});

test("any text survives in a new task, in each of a file's styles", () => {
  const queues = fc.constantFrom(
    '',
    sample('spellings'),
    '### Task 1 - a\r\nStatus: todo\r\n',
    '## TASK-1: a\n1. **Status:** todo',
  );
  const property = fc.property(queues, anyText, anyText, anyText, (queue, a, b, c) => {
    const added = appendTask(queue, 'TASK-8', {
      title: a,
      description: b,
      criteria: [c, a],
      blockedReason: c,
      summary: a,
    });
    const text = addComment(added, 'TASK-8', { at: AT, by: 'kai', text: b });
    const [first, second, third] = [a, b, c].map(normalText);
    expect(parse(text)).toMatchObject({ problems: [], highestId: 8, unnumbered: 0 });
    expect(taskIn(text, 'TASK-8')).toMatchObject({
      title: oneLine(a),
      status: 'queued',
      description: second,
      criteria: [third, first],
      blockedReason: third,
      summary: first,
      comments: [{ at: AT, by: 'kai', text: second }],
      notes: '',
    });
    expect(headingsIn(text)).toBe(headingsIn(queue) + 1);
  });
  fc.assert(property, RUNS);
});

test('a change to a task as typed by hand changes only what was asked, and only that task', () => {
  const changes = fc.record(
    {
      title: anyText.map(oneLine),
      status: fc.constantFrom('in-progress', 'completed'),
      priority: fc.nat(5),
      attempts: fc.nat(2),
      reviewer: fc.constantFrom(null, 'pax'),
      startedAt: fc.constant(AT),
      dependsOn: fc.constantFrom([], ['TASK-1']),
      description: fc.oneof(fc.constant(''), anyText.map(normalText)),
      summary: fc.option(anyText.map(normalText)),
      criteria: fc.array(anyText.map(normalText), { maxLength: 2 }),
    },
    { requiredKeys: [] },
  );
  const property = fc.property(typedQueue, changes, anyText, (queue, change, comment) => {
    const before = taskIn(queue, 'TASK-2');
    expect(updateTask(queue, 'TASK-2', before)).toBe(queue);
    const text = addComment(updateTask(queue, 'TASK-2', change), 'TASK-2', { at: AT, by: 'kai', text: comment });
    const after = taskIn(text, 'TASK-2');
    const comments = [...before.comments, { at: AT, by: 'kai', text: normalText(comment) }];
    expect(after).toEqual({ ...before, ...change, comments, notes: after.notes });
    expect(after.notes.split(/\s+/)).toEqual(before.notes.split(/\s+/));
    expectNeighboursIntact(text, queue);
    if (queue.includes('\r')) expect(text).not.toMatch(/(?<!\r)\n/);
  });
  fc.assert(property, RUNS);
});
