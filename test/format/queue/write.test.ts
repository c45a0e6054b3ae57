import { describe, expect, test } from 'vitest';
import {
  addComment,
  appendTask,
  cutTasks,
  numberTasks,
  pasteTasks,
  renumberTask,
  updateTask,
} from '../../../src/format/queue/index.ts';
import { FIELDS } from '../../../src/format/queue/read/labels.ts';
import { taskFields } from '../../../src/task/task.ts';
import { AT, idsIn, parse, SAVES, sample, taskIn } from './queues.ts';

const spellings = sample('spellings');

test('every field of a task has a label', () => {
  expect(['title', ...FIELDS.map(({ key }) => key)].sort()).toEqual(
    [...Object.keys(taskFields.shape), 'comments'].sort(),
  );
});

test('a new task is written as the reference shows it', () => {
  const task = {
    title: 'Write the *launch* article',
    description: 'For <b>practitioners</b>.',
    criteria: ['3000+ words'],
    dependsOn: ['TASK-12'],
  };
  expect(appendTask('# Queue\n', 'TASK-35', task)).toBe(`# Queue

## TASK-35: Write the *launch* article

- **Priority**: 3
- **Status**: queued
- **Depends On**: TASK-12
- **Description**: For <b>practitioners</b>.
- **Acceptance Criteria**:
  - 3000+ words
`);
});

test("a new task takes the file's style", () => {
  const text = '### Task 007 — Old\r\n\r\n**status:** done\r\n';
  expect(appendTask(text, 'TASK-8', { title: 'New' })).toBe(
    `${text}\r\n### Task 008 — New\r\n\r\n**priority:** 3\r\n**status:** queued\r\n`,
  );
});

describe.each(SAVES)('in a file saved %s', (_, save) => {
  test.each([
    ['TASK-1', { status: 'completed' }, 'In Progress', 'completed'],
    ['TASK-1', { startedAt: null }, '- **started at:** 2026-03-01 20:22 GMT\n', ''],
    ['TASK-1', { attempts: 1 }, 'GMT\n', 'GMT\n- **attempts:** 1\n'],
    ['TASK-3', { title: 'Turn them' }, 'Rotate the logs', 'Turn them'],
    ['TASK-4', { priority: 1 }, 'P2 (after', 'P1 (after'],
    ['TASK-4', { status: 'queued' }, '`blocked`', '`queued`'],
    [
      'TASK-4',
      { criteria: ['Bucket created', 'Fast'] },
      '- [ ] Old links redirect\n- [x] Bucket created',
      '- [x] Bucket created\n- [ ] Fast',
    ],
    ['TASK-5', { dependsOn: ['TASK-3', 'TASK-4'] }, '  - TASK-3', '  - TASK-3\n  - TASK-4'],
    ['TASK-5', { dependsOn: [] }, '- Dependencies:\n  - TASK-3\n', ''],
  ])('%s takes %j and no other change', (id, changes, old, written) => {
    expect(updateTask(save(spellings), id, changes)).toBe(save(spellings.replace(old, written)));
  });

  test('writing back what was read changes no byte', () => {
    for (const task of parse(save(spellings)).tasks)
      expect(updateTask(save(spellings), task.id, task)).toBe(save(spellings));
  });

  test('tasks move to another queue and read the same', () => {
    const { text, blocks } = cutTasks(save(spellings), ['TASK-2', 'TASK-4', 'TASK-5']);
    const pasted = pasteTasks('### TASK-9: There\n', blocks);
    expect(idsIn(text)).toEqual(['TASK-1', 'TASK-3']);
    expect(pasted).not.toContain('\r');
    for (const id of ['TASK-2', 'TASK-4', 'TASK-5'])
      expect({ ...taskIn(pasted, id), line: 0 }).toEqual({ ...taskIn(spellings, id), line: 0 });
  });
});

test("cutting a task leaves the file's own headings", () => {
  expect(cutTasks('## TASK-1: a\n\nNote\n\n## Later\n\nProse\n', ['TASK-1'])).toEqual({
    text: '## Later\n\nProse\n',
    blocks: ['## TASK-1: a\n\nNote\n\n'],
  });
});

test('a task with no Status stays queued when it lands under Done', () => {
  expect(taskIn(pasteTasks('# Done\n', ['## TASK-1: a\n'])).status).toBe('queued');
});

test('a comment is added below the others', () => {
  const text = '## TASK-1: a\n\n- Comments:\n    * By hand\n';
  expect(addComment(text, 'TASK-1', { at: AT, by: 'Ann Lee', text: 'Hello' })).toBe(
    `${text}    * ${AT} **Ann Lee**: Hello\n`,
  );
});

test('tasks are numbered and renumbered in their headings alone', () => {
  const { text, ids } = numberTasks('## TASK: a\n\n### Task — b\n\n```\n## TASK: c\n```\n', [7, 8, 9]);
  expect(ids).toEqual(['TASK-7', 'TASK-8']);
  expect(renumberTask(text, 1, 'TASK-9')).toBe('## TASK-9: a\n\n### Task-8 — b\n\n```\n## TASK: c\n```\n');
});

test.each([
  ['a missing task', () => updateTask(spellings, 'TASK-0', { priority: 1 }), /not in this queue/],
  ['a doubled ID', () => updateTask('## TASK-1: a\n## TASK-1: b\n', 'TASK-1', { priority: 1 }), /lines 1 and 2/],
  ['an ID in use', () => appendTask(spellings, 'TASK-1', { title: 'x' }), /already/],
  ['a bad value', () => updateTask(spellings, 'TASK-1', { priority: -1 }), /valid Priority/],
  ['an empty title', () => updateTask(spellings, 'TASK-1', { title: ' ' }), /needs a title/],
  ['text past a limit', () => updateTask(spellings, 'TASK-1', { description: `x\n${'- '.repeat(8000)}x` }), /limit/],
  ['an open fence above all tasks', () => appendTask('```\n', 'TASK-1', { title: 'x' }), /never closed/],
  ['moving an open fence', () => cutTasks(sample('open-fence'), ['TASK-1']), /hides/],
])('refuses %s', (_, write, message) => {
  expect(write).toThrow(message);
});
