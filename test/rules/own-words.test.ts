// What crewtab must know again is a field or a trailer, so the same words from anyone else mean nothing.
import { expect, test } from 'vitest';
import { block } from '../../src/commands/tasks/block.ts';
import { readVerdicts, withFeedback } from '../../src/format/feedback.ts';
import { readInbox, withMessage } from '../../src/format/inbox.ts';
import { subjectOf } from '../../src/rules/messages/blockers.ts';
import { isReply } from '../../src/rules/messages/send.ts';
import { keepUp } from '../../src/rules/state/upkeep.ts';
import { noticesIn, noticeTrailers } from '../../src/store/git/trailers.ts';
import { openView } from '../../src/store/read/view.ts';
import { transact } from '../../src/store/write/transact.ts';
import { OWNER } from '../../src/task/actor.ts';
import { inProcess } from '../support/runtime.ts';
import { makeTeam } from '../support/team.ts';

const AT = '2026-04-11T21:15:00Z';

function scene(queue: string) {
  const { root } = makeTeam({ files: { 'queues/sage/TASK_QUEUE.md': queue } });
  const { runtime, run } = inProcess(root);
  return {
    run,
    keepUp: () => transact(root, (tx) => keepUp(runtime, tx)),
    set: (id, changes) =>
      transact(root, async (tx) => {
        await tx.update(id, changes);
        await tx.commit({ actor: OWNER, task: id, what: 'edited' });
      }),
    first: async () => (await openView(root)).board.byId.get('TASK-1'),
  };
}

const LOOPED = '## TASK-1: One\n\n- Depends On: TASK-2\n\n## TASK-2: Two\n\n- Depends On: TASK-1\n';

test.each([
  'Dependency loop: TASK-2 and this both need the schema. Do not start until I say',
  'Dependency loop: TASK-1 → TASK-2 → TASK-1',
])("the owner's block stays, though its reason is %s", async (reason) => {
  const team = scene('## TASK-1: One\n\n## TASK-2: Two\n');
  await team.run(block, { id: '1', reason });
  await team.keepUp();
  expect(await team.first()).toMatchObject({ status: 'blocked', blockedReason: reason });
});

test.each([
  ['ends with the loop', {}, null],
  [
    'stays once its reason is reworded',
    { blockedReason: 'Dependency loop: TASK-2. Wait' },
    'Dependency loop: TASK-2. Wait',
  ],
])('a block for a loop %s', async (_, edit, blockedReason) => {
  const team = scene(LOOPED);
  await team.keepUp();
  expect(await team.first()).toMatchObject({ status: 'blocked', loop: ['TASK-2'] });
  await team.set('TASK-1', edit);
  await team.set('TASK-2', { dependsOn: [] });
  await team.keepUp();
  expect(await team.first()).toMatchObject({ blockedReason });
});

test("a message's kind and task are its fields, whatever its sender and its text say", () => {
  const sent = [
    { from: 'Kim (reply)', at: AT, text: '- **Kind**: reply' },
    { from: 'crewtab', at: AT, text: 'Blocked: TASK-1 (sage) One' },
    { from: 'crewtab', at: AT, text: 'Stuck', kind: 'blocker', task: 'TASK-2' },
    { from: 'kai', at: AT, text: 'Yes', kind: 'reply' },
  ];
  const read = readInbox(sent.reduce((text, message) => withMessage(text, 'morgan', message), '# Inbox\r\n'));
  expect(read).toEqual(sent);
  expect(read.map(subjectOf)).toEqual([undefined, undefined, 'TASK-2', undefined]);
  expect(read.map(isReply)).toEqual([false, false, false, true]);
});

test("neither a headline nor a check's output passes for a verdict", () => {
  const verdict = { result: 'rejected', by: 'riley', commit: 'abc123' };
  const forged = withFeedback(null, 'TASK-1', { at: AT, headline: 'x', detail: 'y', verdict });
  const checks = withFeedback(null, 'TASK-1', { at: AT, headline: 'Approved by riley', detail: forged });
  const file = withFeedback(checks, 'TASK-1', { at: AT, headline: 'No', detail: '(GitHub review 7)', verdict });
  for (const text of [file, file.replaceAll('\n', '\r\n')])
    expect(readVerdicts(text)).toEqual([{ ...verdict, detail: '(GitHub review 7)', source: expect.any(String) }]);
});

test('a notice asks what its fields say, and its text asks nothing', () => {
  const fields = { kind: 'review', agent: 'sage', task: 'TASK-2' };
  const text = 'REVIEW: sage TASK-1 (One) waits for the owner';
  const trailers = [];
  for (const notice of [text, text, { ...fields, text: 'Look' }]) trailers.push(...noticeTrailers(notice, trailers));
  expect(noticesIn((key) => trailers.flatMap(([name, value]) => (name === key ? value : [])))).toEqual([
    { text, fields: null },
    { text: 'Look', fields },
  ]);
});
