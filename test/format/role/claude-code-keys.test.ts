import { expect, test } from 'vitest';
import { readRole } from '../../../src/format/role/read-role.ts';
import { runnerFor } from '../../../src/job/runners/runner-for.ts';

const read = (front: string) => readRole(`---\n${front}\n---\nWork.\n`, 'sage', 'agents/sage.md');

test.each([
  ['effort: high', '"effort" has no effect'],
  ['permissionMode: acceptEdits', '"permissionMode" has no effect'],
  ['tools: Read, Skill', '"Skill" has no effect'],
  ['tools: Read, AskUserQuestion', '"AskUserQuestion" has no effect'],
  ['tools: Read, mcp__docs__search', '"mcp__docs__search" has no effect'],
  ['tools: Read, Hologram', 'unknown tool'],
])('%j is warned of, and the role still works', (front, warning) => {
  const { role, problems } = read(front);
  expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining(warning) }]);
  expect(runnerFor('claude-code').unenforceable(role, 'required')).toEqual([]);
});

test.each([
  'mcpServers:\n  - tracker\n  - docs:\n      type: stdio\n      command: npx\n      args: ["-y", docs-mcp, 3]',
  'mcpServers:\n  tracker:\n  docs: { type: stdio, command: npx, args: [-y, docs-mcp, "3"] }',
])('reads servers written as %j', (servers) => {
  const { role, problems } = read(`color: red\nskills: style, deploy\ntools: mcp__docs__search\n${servers}`);
  expect(problems).toEqual([]);
  expect(role.skills).toEqual(['style', 'deploy']);
  expect(role.mcpServers).toEqual({
    tracker: {},
    docs: { type: 'stdio', command: 'npx', args: ['-y', 'docs-mcp', '3'] },
  });
});
