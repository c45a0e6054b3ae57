import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, PACKAGE_ROOT } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { makeTeam } from '../support/team.ts';
import { TYPED_QUEUES } from './typed-queues.ts';

const sorted = (names: string[]) => [...names].sort();

test('the whole job runs on the real Claude Code, with the cheap model for triage and the dear one for work', async () => {
  const api = await scriptedMessagesApi((request) => {
    if (request.tools.includes('StructuredOutput')) {
      return inTurn({ name: 'StructuredOutput', input: { actions: [{ type: 'reorder', tasks: ['TASK-34'] }] } })(
        request,
      );
    }
    const id = /# Your task\n\n(TASK-\d+)/.exec(request.prompt)?.[1];
    const write = { name: 'Write', input: { file_path: `${id}.txt`, content: `${id}\n` } };
    return inTurn(
      write,
      { name: 'Bash', input: { command: 'ls -1' } },
      { name: 'mcp__crewtab__checkpoint', input: { id, done: 'Wrote the file', next: ['Submit'] } },
      { name: 'mcp__crewtab__done', input: { id, summary: 'Published article' } },
    )(request);
  });
  const team = makeTeam({
    settings: {
      runner: 'claude-code',
      auth: 'api-key',
      models: { heartbeat: 'claude-haiku-4-5', work: 'claude-opus-4-5' },
    },
    roles: { sage: { tools: 'Read, Write, Bash' }, kai: { tools: 'Read, Write' } },
    project: { checks: ['test -f TASK-34.txt'], files: { 'CLAUDE.md': 'Spell it the British way.\n' } },
    files: { 'RULES.md': readFileSync(join(PACKAGE_ROOT, 'RULES.md'), 'utf8') },
    env: api.env,
  });
  team.write(TYPED_QUEUES);

  await team.ok('heartbeat', 'sage');
  await team.quiet();

  const [triage] = api.requests;
  expect([triage.model, triage.tools]).toEqual(['claude-haiku-4-5', ['StructuredOutput']]);
  const of = (id: string) => api.requests.filter(({ prompt }) => prompt.includes(`# Your task\n\n${id} `));
  const own = (tools: string[]) => sorted(tools.filter((name) => !name.startsWith('mcp__')));
  for (const [id, tools] of [
    ['TASK-34', ['Bash', 'Read', 'Write']],
    ['TASK-12', ['Read', 'Write']],
  ] as const) {
    expect(of(id)).toHaveLength(5);
    for (const request of of(id)) {
      expect([request.model, own(request.tools)]).toEqual(['claude-opus-4-5', tools]);
      expect(request.tools).toEqual(expect.arrayContaining(['mcp__crewtab__checkpoint', 'mcp__crewtab__done']));
      expect(request.tools).not.toContain('mcp__crewtab__approve');
    }
  }
  const counted = ['TASK-34', 'TASK-33', 'TASK-12'].flatMap(of);
  expect(new Set(api.requests.filter((request) => !counted.includes(request)).map(({ model }) => model))).toEqual(
    new Set(['claude-haiku-4-5']),
  );
  expect(of('TASK-34')[0].system).toMatch(/You are sage[\s\S]*Write the test first[\s\S]*Spell it the British way/);
  const [one, another] = ['TASK-33', 'TASK-34'].map((id) =>
    of(id)[0].system.replace(/^x-anthropic-billing-header:.*/, ''),
  );
  expect(one, 'what a cache can hold').toBe(another);

  expect(git(team.site, 'ls-files')).toBe('CLAUDE.md\nTASK-12.txt\nTASK-33.txt\nTASK-34.txt');
  expect(git(team.site, 'status', '--porcelain')).toBe('');
  expect(team.notices()).toEqual(['UNBLOCK: kai TASK-12 — sage TASK-34 completed']);
  expect(team.read('workspace/TASK-34-progress.md')).toContain(
    '## Done\n\n- Wrote the file\n\n## Remaining\n\n- Submit',
  );
  const [log] = await team.json('logs', 'TASK-34');
  expect(log.text).toMatch(
    /INFO -- Changed: TASK-34.txt\nINFO -- Ran: ls -1\n[\s\S]*Cost: \$0\.\d+ [\s\S]*Actions: Published article ===\n$/,
  );
  const { spending } = await team.json('status');
  expect(spending).toMatchObject({ calls: 4, unknownCalls: 0 });
  expect(spending.usd).toBeGreaterThan(0);
});
