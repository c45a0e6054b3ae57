import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  addComment,
  appendTask,
  cutTasks,
  findBase,
  mayBeStale,
  mergeQueues,
  numberTasks,
  updateTask,
} from '../../../src/format/queue/index.ts';
import { AT, idsIn, parse, place, taskIn } from './queues.ts';

const at = (minute) => `2026-04-11T10:${minute}:00Z`;
const add = (text, n, title = `Number ${n}`) => appendTask(text, `TASK-${n}`, { title, createdAt: at(10 + n) });
const cut = (text, id) => cutTasks(text, [id]).text;
const merge = (base, ours, theirs) => mergeQueues({ base, ours, theirs }, place);

const opened = add(add('# Queue\n', 1), 2);
const started = updateTask(opened, 'TASK-1', { status: 'in-progress', startedAt: at(30), attempts: 1 });
const finished = updateTask(started, 'TASK-1', { status: 'completed', completedAt: at(40) });
const head = add(finished, 3);
const history = [head, finished, started, opened, add('# Queue\n', 1), '# Queue\n'];
const edit = (text) => updateTask(text, 'TASK-2', { priority: 1 });

test('a save from an old copy keeps its change, the finished work and the tasks added since', () => {
  const saved = edit(opened);
  expect(mayBeStale(saved, head, place)).toBe(true);
  expect(findBase(saved, history, place)).toEqual({ index: 3, doubtful: [] });
  expect(merge(opened, head, saved)).toEqual({ text: edit(head), conflicts: [], restored: ['TASK-1', 'TASK-3'] });
});

test("both sides' changes to one task are kept, in the saved style", () => {
  const restyle = (text) => `\uFEFF${text.replaceAll('**', '').replaceAll('\n', '\r\n')}`;
  const ours = addComment(updateTask(head, 'TASK-1', { criteria: ['ours'] }), 'TASK-1', {
    at: AT,
    by: 'kai',
    text: 'Ours',
  });
  const typed = opened.replace('\n## TASK-2', '- Criteria: theirs\n- Comments: Theirs\n\nMy note.\n\n## TASK-2');
  const { text, conflicts } = merge(opened, ours, restyle(typed));
  expect(conflicts).toEqual([]);
  expect(taskIn(text)).toMatchObject({
    status: 'completed',
    notes: 'My note.',
    criteria: ['theirs', 'ours'],
    comments: [{ text: 'Theirs' }, { text: 'Ours' }],
  });
  expect(text).toMatch(/^\uFEFF.*- Status: completed\r\n/s);
  expect(text).not.toMatch(/(?<!\r)\n/);
});

test('a side that changed nothing leaves the other as it is', () => {
  expect(merge(opened, opened, `${head}Prose`).text).toBe(`${head}Prose`);
  const ours = head.replace('# Queue', '# Our queue');
  expect(merge(opened, ours, opened).text).toBe(ours);
});

test('a true conflict blocks the task and records both values', () => {
  const { text, conflicts } = merge(opened, head, updateTask(opened, 'TASK-1', { status: 'cancelled' }));
  expect(conflicts).toEqual([{ id: 'TASK-1', reason: expect.stringContaining('Status') }]);
  expect(taskIn(text)).toMatchObject({ status: 'blocked', blockedReason: conflicts[0].reason, completedAt: at(40) });
  expect(taskIn(text).comments[0].text).toMatch(/cancelled\n.*completed/);
});

test('a conflict over another field does not reopen finished work', () => {
  const { text, conflicts } = merge(
    opened,
    updateTask(head, 'TASK-1', { priority: 0 }),
    updateTask(opened, 'TASK-1', { priority: 5 }),
  );
  expect(conflicts).toHaveLength(1);
  expect(taskIn(text)).toMatchObject({ status: 'completed', priority: 5 });
});

test('a task that was moved away stays away, unless the save edited it', () => {
  expect(idsIn(merge(opened, cut(head, 'TASK-1'), edit(opened)).text)).toEqual(['TASK-2', 'TASK-3']);
  expect(taskIn(merge(opened, cut(head, 'TASK-2'), edit(opened)).text, 'TASK-2')).toMatchObject({
    status: 'blocked',
    priority: 1,
  });
});

test('a deletion holds, unless the task has moved on since', () => {
  expect(idsIn(merge(opened, head, cut(opened, 'TASK-2')).text)).toEqual(['TASK-1', 'TASK-3']);
  expect(taskIn(merge(opened, started, cut(opened, 'TASK-1')).text).status).toBe('blocked');
});

test('two tasks that were added under one ID are both kept', () => {
  const saved = updateTask(`${opened}\n## TASK-3: Mine\n`, 'TASK-2', { dependsOn: ['TASK-3'] });
  const { tasks } = parse(numberTasks(merge(opened, head, saved).text, [4, 5, 6]).text);
  expect(tasks).toMatchObject([
    { status: 'completed' },
    { status: 'blocked' },
    { id: 'TASK-4', title: 'Mine' },
    { id: 'TASK-3', title: 'Number 3' },
  ]);
});

test('a second save of a task that has been numbered since does not add it twice', () => {
  const typed = `${opened}\n## TASK: Mine\n`;
  const ours = updateTask(numberTasks(typed, [3]).text, 'TASK-3', { status: 'completed', completedAt: AT });
  const saved = `${typed}\nA note.\n`;
  expect(findBase(saved, [ours, typed, opened], place).doubtful).toEqual([]);
  for (const base of [typed, opened]) {
    expect(parse(merge(base, ours, saved).text)).toMatchObject({
      unnumbered: 0,
      tasks: [{}, {}, { status: 'completed', notes: 'A note.' }],
    });
  }
});

test('a mistake in an old copy does not undo finished work', () => {
  const saved = opened.replace('**: 3', '**: soonish');
  expect(findBase(saved, history, place).index).toBe(3);
  const task = taskIn(merge(opened, head, saved).text);
  expect(task.status).toBe('completed');
  expect(task.comments.at(-1).text).toContain('soonish');
});

test('a save that hides a changed task, or holds conflict markers, is not merged', () => {
  expect(() => merge(opened, head, `\`\`\`\n${opened}`)).toThrow(/hidden by a code fence/);
  expect(() => merge(opened, head, `<<<<<<< HEAD\n${opened}`)).toThrow(/conflict markers/);
});

test.each([
  ['an ordinary edit', edit(head), false],
  ['a reopening', updateTask(head, 'TASK-1', { status: 'queued' }), false],
  ['a reopening that drops the time', updateTask(head, 'TASK-1', { status: 'queued', completedAt: null }), true],
  ['a deletion', cut(head, 'TASK-2'), true],
  ['a new task', `${head}\n## TASK-4: Mine\n`, true],
])('%s on a fresh copy is taken as it is', (_, saved, needsHistory) => {
  expect(findBase(saved, history, place)).toEqual({ index: 0, doubtful: [] });
  expect(mayBeStale(saved, head, place)).toBe(needsHistory);
});

test('what could be an old copy or a choice is doubtful', () => {
  expect(findBase(cut(head, 'TASK-3'), history, place)).toEqual({ index: 1, doubtful: ['TASK-3'] });
  const reopened = updateTask(finished, 'TASK-1', { status: 'queued', completedAt: null });
  expect(findBase(reopened, history.slice(1), place)).toEqual({ index: 1, doubtful: ['TASK-1'] });
  const cancelled = updateTask(opened, 'TASK-1', { status: 'cancelled' });
  expect(mayBeStale(edit(opened), cancelled, place)).toBe(true);
  expect(findBase(edit(opened), [cancelled, opened], place)).toEqual({ index: 0, doubtful: ['TASK-1'] });
});

test('an old copy does not undo an edit that left no stamp', () => {
  const retitled = updateTask(opened, 'TASK-1', { title: 'Better' });
  const latest = updateTask(retitled, 'TASK-1', { status: 'in-progress', startedAt: AT });
  expect(findBase(edit(opened), [latest, retitled, opened], place)).toEqual({ index: 2, doubtful: [] });
});

test('whatever happened since the copy was opened, the save adds its edit and undoes nothing', () => {
  const steps = {
    add: (text, _, n) => add(text, n + 3),
    start: (text, id, n) => updateTask(text, id, { status: 'in-progress', startedAt: at(30 + n), attempts: n + 1 }),
    finish: (text, id, n) => updateTask(text, id, { status: 'completed', completedAt: at(30 + n), summary: 'Did\nit' }),
    comment: (text, id, n) => addComment(text, id, { at: at(30 + n), by: 'kai', text: 'Hello' }),
    archive: (text, id) => (id === 'TASK-2' ? text : cut(text, id)),
  };
  const story = fc.array(fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.nat(5)), { minLength: 1, maxLength: 8 });
  const meaning = (text) => parse(text).tasks.map((task) => ({ ...task, line: 0 }));
  const property = fc.property(story, fc.nat(8), (events, age) => {
    const versions = [opened];
    for (const [n, [step, pick]] of events.entries()) {
      const ids = idsIn(versions[0]);
      versions.unshift(steps[step](versions[0], ids[pick % ids.length], n));
    }
    const saved = edit(versions[age % versions.length]);
    const { text, conflicts } = merge(versions[findBase(saved, versions, place).index], versions[0], saved);
    expect(conflicts).toEqual([]);
    expect(meaning(text)).toEqual(meaning(edit(versions[0])));
  });
  fc.assert(property, { seed: 35, numRuns: Number(process.env.PROPERTY_RUNS ?? 100) });
});
