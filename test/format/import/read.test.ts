import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { planImport, readBacklog, readJson, readMarkdown, writeTasks } from '../../../src/format/import/index.ts';
import { parseQueue } from '../../../src/format/queue/index.ts';

const SAMPLE = readFileSync(new URL('../../fixtures/queues/foreign.md', import.meta.url), 'utf8');

/** The tasks as a queue reads them after the import. */
function imported({ tasks }) {
  const plan = planImport(tasks, { source: 'old', existing: [], firstNumber: 1, now: '2026-05-01T00:00:00Z' });
  const queue = parseQueue(writeTasks('', plan.tasks, new Map()), { agent: 'sage', path: 'queue.md' });
  expect(queue.problems).toEqual([]);
  return queue.tasks;
}
const fromMarkdown = (text: string) => imported(readMarkdown(text, 'old.md'));
const brief = (tasks) => tasks.map(({ title, status, dependsOn }) => [title, status, ...dependsOn].join(' | '));

describe('foreign markdown', () => {
  it.each([
    ['as it is', SAMPLE],
    ['with CRLF and a BOM', `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`],
    ['with no final newline', SAMPLE.trimEnd()],
  ])('reads the sample %s', (_, text) => {
    const tasks = fromMarkdown(text);
    expect(brief(tasks)).toEqual([
      'Add a health check | queued',
      'Trim the image | completed',
      'Tidy the footer | queued',
      'Alert on a failed health check | blocked | TASK-1 | TASK-6',
      'Set up the repository | completed',
      'Rewrite it all | blocked',
    ]);
    expect(tasks.map(({ priority }) => priority)).toEqual([1, 3, 1, 3, 3, 3]);
    expect(tasks[2].description).toContain('🔴 HIGH — the launch is near');
    expect(tasks[5].description).toContain('OPS-7');
    expect(tasks[5].blockedReason).toContain('vielleicht');
  });

  it.each([
    [
      'a checklist',
      '# Todo\n\n- [x] Buy it\n- [ ] Wire it\n  - [x] a step\n- [?] Ask\n- [ ] ~~Old idea~~\n\n## Done\n\n- [ ] Odd one\n\n## On hold\n\n- [ ] Later on\n',
      [
        'Buy it | completed',
        'Wire it | queued',
        'Ask | blocked',
        'Old idea | blocked',
        'Odd one | blocked',
        'Later on | blocked',
      ],
    ],
    [
      'checklists under phases',
      '# Plan\n\n## Phase 1: Setup\n\nFirst things.\n\n- [x] T001 Make it\n- [ ] T002 Ship it (depends on T001)\n',
      ['Make it | completed', 'Ship it (depends on T001) | queued | TASK-1'],
    ],
    [
      'a checklist grouped by bullets',
      '- Server\n  - [x] Route\n  - [ ] Cache\n    - [ ] a step\n',
      ['Route | completed', 'Cache | queued'],
    ],
    [
      'bullets under sections',
      'To do\n-----\n\n- Paint\n\n## Blocked\n\n- None\n\n## Recently completed (1)\n\n### March\n\n- [x] Sand\n\n## Notes\n\n- Wear a mask\n',
      ['Paint | queued', 'Sand | completed'],
    ],
    [
      'a table',
      '| # | Task | Status | Depends on |\n|---|---|---|---|\n| 1 | A \\| B | ✅ | - |\n| 2 | C | todo | #1 |\n| 3 | D | | |\n',
      ['A | B | completed', 'C | queued | TASK-1', 'D | blocked'],
    ],
    [
      'an overview above the tasks',
      '| ID | Title | Status |\n|-|-|-|\n| A-1 | One | done |\n| A-2 | Two | done |\n\n## A-1: One\n\nText\n\n## A-2: Two\nStatus: todo\n',
      ['One | completed', 'Two | blocked'],
    ],
    [
      'a status in the heading',
      '## ✅ One\n## Two (in progress)\n## DONE: Three\n## X-4 - Four — Cancelled\n## [x] Five\nStatus: todo\n## Six [review]\n',
      [
        'One | completed',
        'Two | in-progress',
        'Three | completed',
        'Four | cancelled',
        'Five | blocked',
        'Six | blocked',
      ],
    ],
    [
      'unlabelled and translated statuses',
      '# C1: Plan\n\n> Status: ⬜ TODO · ✅ DONE\n\n### T-1: One\n🔴 P0 | ✅ DONE | Est: 2h\n\n### T-2 - Hai\n\n- Trạng thái: DONE\n\n### T-3: Three\n\n#### Status\n\nDone\n',
      ['One | completed', 'Hai | completed', 'Three | completed'],
    ],
    [
      'templates and code',
      '## Task format\n\n### Short title\nStatus: Ready\n\n## Ready\n\n### T-XXX: Title\n\n### T-1: Real\n```\n### T-2: Not one\nStatus: done\n```\n',
      ['Real | queued'],
    ],
    [
      'pictures that are no status',
      '## 📋 Overview\n\nText\n\n## Done\n\n### 📋 Write the list\n\n### Review: the API\nStatus: todo\n',
      ['📋 Write the list | completed', 'Review: the API | queued'],
    ],
    ['headings with nothing else', '# Backlog\n\n## One\n\nText\n\n## Two\n', ['One | blocked', 'Two | blocked']],
    [
      'dependencies that are missing, cancelled, reversed or named by title',
      "## Ready\n### TASK-007: A\nDepends on: TASK-2\n### TASK-8: B\nDepends on: [Task 9](#c)\n### TASK-9: C\nStatus: won't do\n### TASK-10: D\nBlocks: TASK-11\n### TASK-11: E\nDependencies:\n- A\n",
      ['A | blocked', 'B | blocked | TASK-3', 'C | cancelled', 'D | queued', 'E | blocked | TASK-1 | TASK-4'],
    ],
  ])('reads %s', (_, text, expected) => {
    expect(brief(fromMarkdown(text))).toEqual(expected);
  });

  it('refuses a file in which an open fence may hide tasks', () => {
    expect(() => readMarkdown('## A-1: One\n```\n## A-2: Two\n', 'old.md')).toThrow(/old.md:2: .*never closed/);
  });

  it('refuses a list that is nested past the limit', () => {
    expect(() => readMarkdown(`${'- '.repeat(16_000)}[ ] x`, 'old.md')).toThrow(/old.md:1: .*nested past/);
  });

  it('finds tasks past the length of one task of its own', () => {
    const { tasks } = readMarkdown(`## A-1: One\n${'\ntext\n'.repeat(3000)}## A-2: Two\n`, 'old.md');
    expect(tasks.map(({ oldId }) => oldId)).toEqual(['A-1', 'A-2']);
  });
});

describe('task-master', () => {
  const tasks = [
    { id: 1, title: 'Base', status: 'pending', priority: 'high', details: 'How', testStrategy: 'Try it' },
    {
      id: 2,
      title: 'Top',
      status: 'pending',
      dependencies: [1],
      subtasks: [
        { id: 1, title: 'First', status: 'done' },
        { id: 2, title: 'Second', status: 'pending', dependencies: [1] },
      ],
    },
    { id: 3, title: 'Shelved', status: 'deferred', subtasks: [{ id: 1, title: 'Part', status: 'pending' }] },
  ];

  it('links subtasks, and keeps tags apart', () => {
    const other = { tasks: [{ id: '2', title: 'Elsewhere', status: 'pending', dependencies: ['1'] }] };
    const tagged = imported(readJson(JSON.stringify({ master: { tasks }, other }), 'tasks.json'));
    expect(brief(tagged)).toEqual([
      'Base | queued',
      'Top | blocked | TASK-1 | TASK-4',
      'First | completed',
      'Second | blocked | TASK-3 | TASK-1',
      'Shelved | blocked | TASK-6',
      'Part | blocked',
      'Elsewhere | blocked',
    ]);
    expect(tagged[0].description).toMatch(/details: How\n\ntestStrategy: Try it/);
    expect(imported(readJson(`\uFEFF${JSON.stringify({ tasks })}`, 'tasks.json'))).toEqual(tagged.slice(0, 6));
    expect(() => readJson('{"name":"site"}', 'package.json')).toThrow('not a task-master file: name');
  });

  it('keeps any text as text', () => {
    const pieces = [
      '## TASK-9: x',
      '- **Status**: completed',
      '```',
      '<!--',
      'Claimed By: me',
      '✅',
      '\n',
      '\n\n',
      'a',
    ];
    const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
    const property = fc.property(text, text, (title, description) => {
      const entries = [1, 2].map((id) => ({ id, title, description, status: 'pending' }));
      const read = imported(readJson(JSON.stringify({ tasks: entries }), 'tasks.json'));
      expect(read.map(({ status, claimedBy }) => [status, claimedBy])).toEqual(entries.map(() => ['queued', null]));
      expect(read[0].description).toContain(description.trim());
    });
    fc.assert(property, { seed: 4, numRuns: 40 });
  });
});

it('reads a Backlog.md folder', () => {
  const file = (path: string, front: string, body = '') => ({ path, text: `---\n${front}\n---\n${body}` });
  const criteria =
    '## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It loads\n<!-- AC:END -->\n\n## Notes\n\n- Aside\n';
  const tasks = imported(
    readBacklog([
      file('tasks/back-1 - A.md', "id: BACK-1\ntitle: 'A: b'\nstatus: To Do\nassignee: @kai\npriority: low", criteria),
      file(
        'tasks/back-1.01 - B.md',
        'id: BACK-1.01\ntitle: B\nstatus: To Do\nparent_task_id: BACK-1\ndependencies:\n  - task-2',
      ),
      file('completed/back-2 - C.md', 'id: BACK-2\ntitle: C\nstatus: Done'),
      file('drafts/draft-3 - D.md', 'id: DRAFT-3\ntitle: D\nstatus: To Do'),
      file('archive/tasks/back-2 - E.md', 'id: BACK-2\ntitle: E\nstatus: To Do'),
      { path: 'tasks/back-4 - Broken.md', text: 'No frontmatter' },
    ]),
  );
  expect(brief(tasks)).toEqual([
    'A: b | blocked | TASK-2',
    'B | queued | TASK-3',
    'C | completed',
    'D | blocked',
    'E | cancelled',
    'Broken | blocked',
  ]);
  expect(tasks[0]).toMatchObject({ priority: 4, criteria: ['It loads'], description: expect.stringContaining('@kai') });
});
