import fc from 'fast-check';
import { expect, test } from 'vitest';
import { status } from '../../src/commands/board/status.ts';
import { archive } from '../../src/commands/files/archive.ts';
import { importTasks } from '../../src/commands/files/import.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { assign } from '../../src/commands/tasks/assign.ts';
import { cancel } from '../../src/commands/tasks/cancel.ts';
import { comment } from '../../src/commands/tasks/comment.ts';
import { differenceOf } from '../../src/store/files/new-lines.ts';
import { redactNew } from '../../src/store/read/secrets.ts';
import { transact } from '../../src/store/write/transact.ts';
import { crewtabFor } from '../../src/task/actor.ts';
import { oneLine, tailOf } from '../../src/task/notices.ts';
import { inProcess } from '../support/runtime.ts';
import { makeTeam } from '../support/team.ts';

const QUEUE = 'queues/sage/TASK_QUEUE.md';
const REAL = 'made_up*9f8e7d6c5b4a39281706';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const TYPED = 'Send Authorization: Bearer YOUR_API_TOKEN to postgres://app:devpass123@localhost';

function setUp(env = '') {
  const team = makeTeam();
  team.write({ '.env': `PAYMENTS_KEY="${REAL}"\n${env}` });
  const asCrewtab = (write, body = null) =>
    transact(team.root, async (tx) => {
      await write(tx);
      await tx.commit({ actor: crewtabFor('crewtab'), what: 'wrote', body });
    });
  return { team, asCrewtab, history: () => team.git('log', '-p'), ...inProcess(team.root) };
}

test('what the owner types stays as typed, also where it is copied', async () => {
  const { team, run, asCrewtab, history } = setUp();
  await run(add, { agent: 'sage', title: TYPED });
  await asCrewtab((tx) => tx.files.write('logs/sage/copy.log', `Began: ${TYPED}\n`), TYPED);
  await run(assign, { id: 'TASK-1', agent: 'kai' });
  await run(cancel, { id: 'TASK-1', reason: TYPED });
  await run(archive);
  expect(team.read('logs/sage/copy.log')).toContain(TYPED);
  expect(history()).not.toContain('[redacted]');
});

test("the owner's real secret is refused by its name, typed or imported", async () => {
  const { team, run, history } = setUp();
  team.write({ 'todo.md': `- [ ] Pay with ${REAL}\n` });
  for (const [command, input] of [
    [add, { agent: 'sage', title: `Pay with ${REAL}` }],
    [importTasks, { file: 'todo.md', agent: 'sage' }],
  ]) {
    const { message } = await run(command, input).catch((error) => error);
    expect(message).toContain('PAYMENTS_KEY');
    expect(message).not.toContain(REAL);
  }
  expect(history()).not.toContain('9f8e7d');
});

test("an agent's secrets are redacted in the file and in the message", async () => {
  const { team, run, runAs, history } = setUp();
  await run(add, { agent: 'sage', title: 'Pay' });
  await runAs('sage', comment, { id: 'TASK-1', text: `Used ${REAL} and ${TOKEN}` });
  expect(team.read(QUEUE)).toContain('Used [redacted] and [redacted]');
  expect(history()).not.toMatch(/9f8e7d|a1B2/);
});

test('a hand edit with a real secret stays on the disk, is in status, and is committed when mended', async () => {
  const { team, run, history } = setUp();
  await run(add, { agent: 'sage', title: 'Pay' });
  const edits = (key) => ({ [QUEUE]: `${before}\nPay with ${key}\n`, 'RULES.md': `Pay with ${key}\n` });
  const before = team.read(QUEUE);
  team.write(edits(REAL));
  await run(add, { agent: 'kai', title: 'Other' });
  await expect(run(add, { agent: 'sage', title: 'More' })).rejects.toThrow('PAYMENTS_KEY');
  expect({ [QUEUE]: team.read(QUEUE), 'RULES.md': team.read('RULES.md') }).toEqual(edits(REAL));
  expect(history()).not.toContain('9f8e7d');
  expect((await run(status)).needsYou).toContainEqual(
    expect.objectContaining({ text: expect.stringMatching(/^RULES\.md.* not committed.*PAYMENTS_KEY/) }),
  );

  team.write(edits('$PAYMENTS_KEY'));
  await run(add, { agent: 'sage', title: 'More' });
  expect(team.git('status', '--porcelain')).toBe('');
});

test('redaction leaves states, headings and cells where they are', async () => {
  const { team } = setUp('DB_PASSWORD=completed\n');
  const key = (body) => `-----BEGIN PRIVATE KEY-----${body}-----END PRIVATE KEY-----`;
  const data = 'Qk9HVVM1'.repeat(8);
  const spell = (data, token) => [
    '- **Status**: completed',
    key(`\n> ${data}\n\n## TASK-2: Next\n`),
    `| ${key(` ${data} | 12 | `)} |`,
    token,
  ];
  expect(await redactNew(team.root, spell(data, TOKEN.replace('_', '\\_')))).toEqual(spell('[redacted]', '[redacted]'));
});

test('no cut leaves a part of a secret', async () => {
  const { team } = setUp();
  const text = `See ${REAL} ${TOKEN}\n-----BEGIN PRIVATE KEY-----\n${`${'Qk9HVVM1'.repeat(8)}\n`.repeat(2)}-----END PRIVATE KEY-----`;
  const cuts = [...text].flatMap((_, at) => [oneLine(text, at + 2), tailOf(text, at + 1)]);
  expect((await redactNew(team.root, cuts)).filter((cut) => /made_|1706|a1B2|Qk9H|VVM1/.test(cut))).toEqual([]);
});

test('a difference is whole lines, and gives both texts back', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', 'c'.repeat(3000)) });
  const holds = fc.property(text, text, text, text, (front, was, is, back) => {
    const { head, tail, before, after } = differenceOf(front + was + back, front + is + back);
    expect([before, after].map((lines) => head + lines.join('\n') + tail)).toEqual(
      [was, is].map((middle) => front + middle + back),
    );
    expect([head.at(-1) ?? '\n', tail[0] ?? '\n']).toEqual(['\n', '\n']);
  });
  fc.assert(holds, { seed: 1 });
});
