import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readVerdicts } from '../../../src/format/feedback.ts';
import { unreadMessages } from '../../../src/rules/messages/send.ts';
import { authorsOf } from '../../../src/store/history/provenance.ts';
import { anyTask, openView } from '../../../src/store/read/view.ts';
import { transact } from '../../../src/store/write/transact.ts';
import { formatOneTeam } from '../../support/format-1.ts';

const AT = '2026-04-11T21:15:00Z';
const DUE = '2026-04-12T21:15:00Z';
const migrate = ({ root }) => transact(root, async () => {});
const blocked = (id, reason) =>
  `## ${id}: Stuck\n\n- Status: blocked\n- Blocked At: ${AT}\n- Blocked Reason: ${reason}\n\n`;

test('loops, repairs and next runs become fields, in archives too', async () => {
  const team = formatOneTeam({
    'queues/morgan/TASK_QUEUE.md':
      blocked('TASK-50', 'Dependency loop: TASK-50 → TASK-51 → TASK-52 → TASK-50') +
      blocked('TASK-51', 'Dependency loop: TASK-50 and this both need the schema') +
      blocked(
        'TASK-56',
        'A save by hand lacked this task, and may have been of an old or partial copy. Cancel it if it should go.',
      ) +
      '## TASK-52: Mend site: "npm test" fails on main\n\n- Project: site\n',
    'queues/morgan/archive/2026-04.md': `## TASK-53: Sweep\n\n- Status: completed\n- Repeat: daily\n- Next Tasks:\n  - Next run of the series begun ${AT}, due ${DUE} → TASK-54\n  - sage: Look → TASK-55\n`,
  });
  const read = async () => {
    const view = await openView(team.root);
    return Promise.all([50, 51, 52, 53, 56].map((number) => anyTask(view, `TASK-${number}`)));
  };
  const expected = [
    { loop: ['TASK-51', 'TASK-52'] },
    { loop: [], status: 'blocked' },
    { mends: 'npm test' },
    { nextRun: 'TASK-54', seriesBegan: AT, nextRunDue: DUE, nextTasks: ['sage: Look → TASK-55'] },
    { keptIn: 'morgan' },
  ];
  expect(await read()).toMatchObject(expected);
  await migrate(team);
  expect(await read()).toMatchObject(expected);
  expect(team.git('show', 'HEAD:queues/morgan/archive/2026-04.md')).toContain('Next Run Task');
});

test('messages get their kind and task', async () => {
  const said = (from, text) => `## ${AT} from ${from}\r\n\r\n> ${text}\r\n\r\n`;
  const team = formatOneTeam({
    'queues/morgan/INBOX.md': `${said('crewtab', 'Blocked: TASK-4 (riley) Read')}${said('sage (reply)', 'Yes')}Typed\r\n`,
    'records/for-the-owner.md': said('morgan', 'TASK-4: Red?') + said('morgan (answered)', 'Blue?'),
  });
  await migrate(team);
  const view = await openView(team.root);
  expect([...unreadMessages(view, 'morgan'), ...unreadMessages(view, 'owner')]).toEqual([
    { from: 'crewtab', at: AT, kind: 'blocker', task: 'TASK-4', text: 'Blocked: TASK-4 (riley) Read' },
    { from: 'sage', at: AT, kind: 'reply', text: 'Yes' },
    { from: 'owner', at: null, text: 'Typed' },
    { id: 'Q-1', from: 'morgan', at: AT, task: 'TASK-4', text: 'TASK-4: Red?' },
    { from: 'morgan', at: AT, kind: 'answered', text: 'Blue?' },
  ]);
});

test('verdicts get fields, and keep what marks them as posted', async () => {
  const entry = (headline, detail) => `## ${AT} ${headline}\n\n\`\`\`\n${detail}\n\`\`\``;
  const entries = [
    entry('Checks passed on abc123: npm test', `## ${AT} Approved by nobody`),
    entry('Rejected by crewtab: kim requested changes', 'kim requested changes (GitHub review 7): no'),
    `## ${AT} Approved by owner, in place of riley`,
  ];
  const path = 'workspace/TASK-4-review.md';
  const team = formatOneTeam({ [path]: `# TASK-4 review\n\n${entries.join('\n\n')}\n` });
  await migrate(team);
  expect(readVerdicts(readFileSync(join(team.root, path), 'utf8'))).toMatchObject([
    { result: 'rejected', by: 'crewtab', commit: 'abc123', githubReview: '7', source: entries[1] },
    { result: 'approved', by: 'owner', inPlaceOf: 'riley', source: entries[2] },
  ]);
});

test("a task's earlier authors are still known, and a subject makes no author afterwards", async () => {
  const team = formatOneTeam();
  const worked = (name, email = `${name}@crewtab.invalid`) =>
    team.git(
      'commit',
      '--allow-empty',
      `--author=${name} <${email}>`,
      '-m',
      `TASK-4: checkpoint (${name})\n\nTask: TASK-4`,
    );
  worked('sage');
  worked('kim', 'kim@example.com');
  await migrate(team);
  worked('morgan');
  expect(await authorsOf(team.root, 'TASK-4')).toEqual(['sage']);
});
