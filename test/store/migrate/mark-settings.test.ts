import { expect, test } from 'vitest';
import { markSettings } from '../../../src/store/migrate/mark-settings.ts';
import { readSettings } from '../../../src/team/read-settings.ts';

test.each([
  ['# Ours\nagents: [a] # one\n# end\n', '# Ours\nagents: [a] # one\n# end\nformat: 2\n'],
  ['\uFEFFagents: [a]\r\nsync: no', '\uFEFFagents: [a]\r\nsync: no\r\nformat: 2\r\n'],
  ['---\n  agents:\n  - a\n', '---\n  agents:\n  - a\n  format: 2\n'],
  ['# Ours\nagents: [a]\n...\n', '# Ours\nformat: 2\nagents: [a]\n...\n'],
  ['# {json}\n{\n  "agents": ["a"]\n}\n', '# {json}\n{"format": 2, \n  "agents": ["a"]\n}\n'],
])('%j gets its format and keeps the rest', (text, marked) => {
  expect(markSettings(text, false)).toBe(marked);
});

test('a newer format is refused for that alone', () => {
  expect(readSettings('agents: [a]\nformat: 3\nnovelty: yes\n').problems).toMatchObject([
    { line: 2, message: 'this team is in format 3, and this crewtab reads only up to format 2' },
  ]);
});
