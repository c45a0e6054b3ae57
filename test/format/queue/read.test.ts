import { describe, expect, test } from 'vitest';
import { appendTask, fixQueue, parseQueue, updateTask } from '../../../src/format/queue/index.ts';
import { LIMITS } from '../../../src/format/queue/read/parsed-queue.ts';
import { idsIn, parse, place, SAVES, sample, taskIn } from './queues.ts';

const one = (body) => `## TASK-1: A title\n\n${body}\n`;

describe.each(SAVES)('a sample saved %s', (_, save) => {
  test('reads in every spelling', () => {
    const queue = parse(save(sample('spellings')));
    expect(queue).toMatchObject({ problems: [], unusable: [], highestId: 5 });
    expect(queue.tasks).toMatchObject([
      { id: 'TASK-1', status: 'in-progress', priority: 1, startedAt: '2026-03-01T20:22:00Z', line: 13 },
      { id: 'TASK-2', title: 'Réviser la page d’accueil 🚀', status: 'queued', priority: 4, dependsOn: [], notes: '' },
      { id: 'TASK-3', title: 'Rotate the logs', status: 'completed', completedAt: '2026-02-09T00:00:00Z' },
      {
        id: 'TASK-4',
        status: 'blocked',
        priority: 2,
        dependsOn: ['TASK-1', 'TASK-2'],
        criteria: ['Old links redirect', 'Bucket created'],
        notes: '### Notes\n\nStatus pages are not affected.',
      },
      { id: 'TASK-5', status: 'queued', dependsOn: ['TASK-3'] },
    ]);
  });

  test('keeps one bad task from the others, and from being rewritten', () => {
    const text = save(sample('one-bad-task'));
    expect(idsIn(text)).toEqual(['TASK-1', 'TASK-3']);
    expect(parse(text).unusable).toEqual([{ id: 'TASK-2', title: 'Undecided', line: 5 }]);
    expect(parse(text).problems).toMatchObject([
      { path: place.path, line: 7, column: 15, severity: 'error', message: 'TASK-2 has an unknown status "maybe"' },
    ]);
    expect(() => updateTask(text, 'TASK-2', { status: 'queued' })).toThrow(/line 7/);
  });

  test('names an open fence and the task that it hides, and adds outside it', () => {
    const text = save(sample('open-fence'));
    expect(parse(text)).toMatchObject({ highestId: 2, problems: [{ line: 5, task: 'TASK-2', severity: 'error' }] });
    expect(idsIn(appendTask(text, 'TASK-3', { title: 'New' }))).toEqual(['TASK-3', 'TASK-1']);
  });
});

test.each([
  '# TASK-1: Go',
  '#### Task 1 – Go',
  '##TASK-1: Go',
  '  ## task_01. Go',
  '## TASK-1 Go',
  '## [TASK-1] Go',
  '## **TASK-1**: Go',
  '## **TASK-1:** Go',
  '## **TASK-1: Go**',
  '## 🔴 Task #1 -- Go',
  '---\ntitle: Queue\n---\n## TASK-1: Go',
  '---\n## TASK-1: Go\n\n---',
])('%j is a task', (text) => {
  expect(parse(text)).toMatchObject({ tasks: [{ id: 'TASK-1', title: 'Go' }], problems: [] });
});

test.each([
  ['Status: done\n---', { status: 'completed' }],
  ['**Status: done**', { status: 'completed' }],
  ['**Status** — WIP (since Monday)', { status: 'in-progress' }],
  ['1. STATUS : ~~queued~~ Won’t do', { status: 'cancelled' }],
  ['- Status: queued <!-- or done -->\n  Priority: 🔴 HIGH — the launch is near', { status: 'queued', priority: 1 }],
  ['### Status\n\nDone', { status: 'completed' }],
  ['> A quote\nStatus: done', { status: 'completed' }],
  ['### Summary\n\nMine.', { summary: null, notes: '### Summary\n\nMine.' }],
  ['State: done', { status: 'completed' }],
  ['State: Ohio\nCreated: by Ann', { status: 'queued', notes: 'State: Ohio\nCreated: by Ann' }],
  [
    '- Commit: abc\n- Tier: gold\n- Owner: Ann',
    { commit: null, tier: null, notes: '- Commit: abc\n- Tier: gold\n- Owner: Ann' },
  ],
  ['depends_on: #2 and task 3 (the API); [TASK-04](#task-4)', { dependsOn: ['TASK-2', 'TASK-3', 'TASK-4'] }],
  ['- Deps: TASK-2: Set up 3 servers\n- Blocked by: TASK-3', { dependsOn: ['TASK-2', 'TASK-3'] }],
  [
    '- Reviewer: @Riley\n- Blocked Reason: n/a\n- Repeat: `0 9 * * 1`',
    { reviewer: 'riley', blockedReason: null, repeat: '0 9 * * 1' },
  ],
  ['Repeat: * * * * *', { repeat: '* * * * *' }],
  [
    '- **Description**: Use *this*\nand `that`.\n- Owner: Ann',
    { description: 'Use *this*\nand `that`.', notes: '- Owner: Ann' },
  ],
  ['**Description:**\nOne.\n\n- two\n\nStatus: done', { description: 'One.\n\n- two', status: 'completed' }],
  ['Description: One.\n\nOther prose.', { description: 'One.', notes: 'Other prose.' }],
  ['### Description\n\nOne.\n\n### Acceptance criteria\n\n1. a\n2. b', { description: 'One.', criteria: ['a', 'b'] }],
  ['- Acceptance Criteria:\n- a\n- b\n- Status: done', { criteria: ['a', 'b'], status: 'completed' }],
  ['Criteria:\n- Status: 200 comes back\n\nStatus: todo', { criteria: ['Status: 200 comes back'] }],
  ['- Status: queued\n- Steps\n  - Status: done', { status: 'queued' }],
  ['Status: queued\n\n### Step 1\n\nStatus: done', { status: 'queued' }],
  ['```\nStatus: done\n```', { status: 'queued' }],
  ['- Comments:\n  - Ask Ann', { comments: [{ at: null, by: null, text: 'Ask Ann' }] }],
])('reads %j', (body, expected) => {
  expect(parse(one(body))).toMatchObject({ tasks: [expected], problems: [] });
});

test.each([
  ['2026-03-01', '2026-03-01T00:00:00Z'],
  ['2026/3/1 9:05', '2026-03-01T09:05:00Z'],
  ['2026-03-01T20:22:10.500+02:00', '2026-03-01T18:22:10Z'],
  ['Sun, 1st Mar 2026 at 12:30 am PST', '2026-03-01T08:30:00Z'],
  ['Sept. 3, 2026 5pm', '2026-09-03T17:00:00Z'],
  ['25/03/2026', '2026-03-25T00:00:00Z'],
  ['3/25/2026', '2026-03-25T00:00:00Z'],
])('reads the date %s', (typed, time) => {
  expect(taskIn(one(`Not before: ${typed}`)).notBefore).toBe(time);
});

test.each(
  [
    [one('Not Before: 03/04/2026'), /ambiguous/],
    [one('Not Before: 2026-02-30'), /unreadable/],
    [one('Not Before: 2026-02-03 10:00 IST'), /unreadable/],
    [one('Priority: -1'), /Priority/],
    [one('Priority: 1.5'), /Priority/],
    [one('Depends On: TASK-2 - TASK-5'), /Depends On/],
    [one('Blocked by: legal'), /Depends On/],
    [one('### Dependencies\n\nTASK-2 must be live'), /Depends On/],
    [one('Status: not done'), /unknown status/],
    [one('Status:'), /unknown status/],
    [one('Status: ✅ queued'), /unknown status/],
    [one('Status: queued\nStatus: done'), /two values/],
    [one('Stauts: done'), /misspelt "Status"/],
    [one('Status: queued\nDepend on: TASK-2'), /misspelt "Depends On"/],
    [one('Completed At: 2026-01-01'), /no Status/],
    [one('| Status | Done |'), /no Status/],
    [one('Owner: Ann | Status: done'), /no Status/],
    [one('    - Status: done'), /no Status/],
    [one('**DONE**'), /no Status/],
    [one('```\ncode\n- Status: done'), /left open/],
    ['## ~~TASK-1: Old~~', /marked as finished/],
    ['## TASK-1: Old ✅\n\nStatus: queued', /marked as finished/],
    ['## Done\n\n### March\n\n#### TASK-1: Old', /under a heading/],
    ['## TASK-1', /no title/],
    ['TASK-1: Old\n---\nStatus: todo', /heading is written/],
    ['<details>\n## TASK-1: Old', /HTML block/],
    ['<!-- soon\n\n## TASK-1: Old\n\n<!-- x -->', /comment/],
    ['```\n## TASK-1: Old\n\n```sh\nls\n```', /fence/],
    ['- a note\n\n  ## TASK-1: Old', /list/],
    [one(`${'- '.repeat(8000)}x`), /nests/],
    [one('x\n'.repeat(LIMITS.taskLines)), /longer than/],
  ].map(([text, message]) => [text.slice(0, 70), text, message]),
)('%j does not run, and says why', (_, text, message) => {
  const queue = parse(`${text}\n`);
  expect(queue).toMatchObject({ tasks: [], unusable: [{ id: 'TASK-1' }], highestId: 1 });
  expect(queue.problems.find(({ severity }) => severity === 'error').message).toMatch(message);
});

test('a ticked heading with no Status is completed', () => {
  expect(parse('## ✅ TASK-1: a\n## [x] TASK-2: b\n## TASK-3: c (done)').tasks.map(({ status }) => status)).toEqual(
    Array(3).fill('completed'),
  );
});

test('a task that is commented out keeps its ID, and a template has none', () => {
  expect(parse('<!--\n## TASK-4: Later\n-->\n\n```\n## TASK-9: Template\n```\n')).toMatchObject({
    tasks: [],
    problems: [],
    highestId: 4,
  });
});

test('a fence closed by the start of the next one still counts as open', () => {
  const text = '## TASK-1: a\n```\nls\n\n## TASK-2: b\n```\nls\n```\n';
  expect(parse(text).unusable).toMatchObject([{ id: 'TASK-2' }]);
});

test.each([
  ['conflict markers', '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main'],
  ['NUL', '\0\0'],
  ['lines', '\n'.repeat(LIMITS.queueLines)],
  ['characters', 'x'.repeat(LIMITS.queueCharacters)],
])('a file is unsettled by %s', (cause, body) => {
  expect(parse(one(body))).toMatchObject({ tasks: [], highestId: 1, unreadable: expect.stringContaining(cause) });
  expect(() => appendTask(one(body), 'TASK-2', { title: 'x' })).toThrow(cause);
});

test('a long task reads as a short one does', () => {
  const steps = '- Status: done\n  - a\n'.repeat(300).trim();
  const text = `${appendTask('', 'TASK-1', { title: 'x', description: steps })}\n~~~\n${steps}\n~~~\n\nReviewer: pax\n`;
  expect(taskIn(text)).toMatchObject({ status: 'queued', description: steps, reviewer: 'pax' });
});

test('runs of delimiters are only text', () => {
  const description = ['*', '[', '_a', '`a``', '<a '].map((run) => `x${run.repeat(16_000)}x`).join('\n');
  expect(taskIn(appendTask('', 'TASK-1', { title: 'x', description })).description).toBe(description);
});

test('a queue of 5 MB is read, and one change reads one block again', () => {
  const text = Array.from(
    { length: 5000 },
    (_, n) => `## TASK-${n}: x\n\n- Description: ${'word '.repeat(200)}\n\n`,
  ).join('');
  const first = new Map();
  expect(parseQueue(text, place, first).tasks).toHaveLength(5000);
  const cache = new Map(JSON.parse(JSON.stringify([...first])));
  const known = new Set(cache.values());
  expect(parseQueue(updateTask(text, 'TASK-77', { priority: 1 }, cache), place, cache).tasks[77].priority).toBe(1);
  expect(cache.size).toBe(first.size);
  expect([...cache.values()].filter((block) => !known.has(block))).toHaveLength(1);
});

test('fixing mends a misspelt label and status, and nothing that is in doubt', () => {
  const { text, fixed } = fixQueue(
    one('- **Stauts**: compelted\n- Priorty: 1\n\n## TASK-2: b\nStatus: unblocked'),
    place,
  );
  expect(text).toBe(one('- **Status**: completed\n- Priority: 1\n\n## TASK-2: b\nStatus: unblocked'));
  expect(fixed).toHaveLength(3);
});
