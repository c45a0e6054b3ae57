import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readRole } from '../../../src/format/role/read-role.ts';
import { describeProblem } from '../../../src/task/problem.ts';

const read = (text) => readRole(text, 'sage', 'agents/sage.md');
const front = (lines) => `---\n${lines}\n---\nWork.\n`;
const said = (text) => read(text).problems.map(describeProblem).join('\n');
const sample = (name) => readFileSync(new URL(`../../fixtures/agents/${name}.md`, import.meta.url), 'utf8');

describe.each([
  ['as written', (text) => text],
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with a BOM and no final newline', (text) => `\uFEFF${text.trimEnd()}`],
  ['after blank lines', (text) => `\n \n${text}`],
  ['under a title', (text) => `# A role\n<!-- ours -->\n\n${text}`],
])('a Claude Code agent file %s', (_name, save) => {
  test('keeps its tools when its description is not strict YAML', () => {
    expect(read(save(sample('colons')))).toMatchObject({
      problems: [],
      role: {
        name: 'sage',
        description: expect.stringMatching(/^Use this agent .* "Starting the audit"$/),
        tools: ['Read', 'Grep', 'Glob'],
        model: 'opus',
        prompt: 'Audit the change. Edit nothing.',
      },
    });
  });

  test('inherits the model and keeps its lists', () => {
    expect(read(save(sample('list-and-inherit')))).toStrictEqual({
      problems: [],
      role: {
        name: 'sage',
        description: 'Writes and revises the articles.',
        tools: ['Read', 'Edit', 'Bash(git diff:*)', 'mcp__docs__search'],
        disallowedTools: ['WebFetch'],
        maxTurns: 40,
        level: 'engineer',
        env: [],
        network: [],
        sessions: 1,
        skills: [],
        mcpServers: { docs: {} },
        directives: [],
        watch: [],
        prompt: 'Write plainly.',
      },
    });
  });
});

test.each([
  ['tools: Read, Bash(a, b), Grep', { tools: ['Read', 'Bash(a, b)', 'Grep'] }],
  ['tools: [Read, Bash(a, b)]', { tools: ['Read', 'Bash(a, b)'] }],
  ['tools:\n- Read # to look\n- Bash(echo a: b)', { tools: ['Read', 'Bash(echo a: b)'] }],
  ['Tools:read grep', { tools: ['Read', 'Grep'] }],
  ['tools: "Read", "Grep"', { tools: ['Read', 'Grep'] }],
  ['tools:', { tools: [] }],
  ['tools: none', { tools: [] }],
  ['  name: x\n  tools: Read', { tools: ['Read'] }],
  ['disallowed_tools: bash', { disallowedTools: ['Bash'] }],
  ['paths: *.md, src/*.{ts,js}', { paths: ['*.md', 'src/*.{ts,js}'] }],
  ['paths:\n  - **/*.md\n  - "!secret/**"', { paths: ['**/*.md', '!secret/**'] }],
  ['level: Senior\nmodel: Opus\nmax-turns: "5"', { level: 'senior', model: 'opus', maxTurns: 5 }],
  ['runner:\n  command: [./a, 1]\nfallback: { runner: codex }', { runner: { command: ['./a', '1'] } }],
  ['description: Examples:\n<example>\nuser: "a"\nuser: "b"\n</example>\ntools: Read', { tools: ['Read'] }],
  ['color: red\nlabel: x\npermissionMode: default\ntools: Read', { tools: ['Read'] }],
])('%j loads', (lines, role) => {
  expect(read(front(lines))).toMatchObject({ role, problems: [] });
});

test.each([
  'Just work.\n',
  '# Sage\n---\nJust work.\n---\n',
  '---\n---\nJust work.',
  '---\ntools: "*"\n---\nJust work.',
])('%j is a prompt with the default tools', (text) => {
  expect(read(text).role.prompt).toContain('Just work.');
  expect(read(text).role).not.toHaveProperty('tools');
});

test.each([
  [front('tool: Read'), /^agents\/sage.md:2:1: .*Did you mean "tools".*Example: tools: Read, Grep/s],
  [front('allowed-tools: Read'), /Did you mean "tools"/],
  [front('denied_tools: Bash'), /Did you mean "disallowedTools"/],
  [front('dissalowedTools: Bash'), /Did you mean "disallowedTools"/],
  [front('path: docs/**'), /Did you mean "paths"/],
  [front('levle: junior'), /Did you mean "level"/],
  [front('permissionMode: plan'), /cannot enforce/],
  [front('disallowedTools: Bahs'), /Did you mean "Bash"/],
  [front('tools: Bash(git, Read'), /cannot read the tool/],
  [front('tools:\n  write: false'), /cannot read the tool/],
  [front('tools: Read\ntools: Bash'), /:3:1: tools is set twice/],
  [front('description: x\n tools: Read'), /:3:2: "tools" restricts nothing/],
  [front('description: x\ntools Read'), /:3:1: "tools" restricts nothing/],
  [front('description: x\n level: junior'), /:3:2: "level" restricts nothing/],
  ['+++\ntools = ["Read"]\n+++\nWork.', /:2:1: "tools" restricts nothing/],
  [front('{ tools: Read }'), /needs a key/],
  [front('description: x\n---\ntools: Read'), /:4:1: "tools" restricts nothing/],
  [front('name: x\nlevel: boss'), /:3:1: .*one of: junior, engineer, senior/s],
  [front('tool_budget: 0'), /more than 0/],
  ['---\ntools: Read\nWork.', /:1:1: the frontmatter is never closed/],
  ['name: x\ntools: Read\n---\nWork.', /:2:1: "tools" restricts nothing/],
  ['name: x\ndisallowed_tools: Bash\n---\nWork.', /:2:1: "disallowedTools" restricts nothing/],
  [Buffer.from(front('tools: Read'), 'utf16le').toString(), /not UTF-8/],
])('%j never loads with more rights than it meant', (text, cause) => {
  expect(read(text).role).toBeNull();
  expect(said(text)).toMatch(cause);
});

test('a slip that grants nothing is a warning', () => {
  const text = front('modle: opus\ntools: Raed\nhooks:\n  Stop: []');
  expect(read(text).problems.map(({ severity }) => severity)).toEqual(['warning', 'warning', 'warning']);
  expect(read(text).role.tools).toEqual(['Raed']);
  expect(said(text)).toMatch(/"model".*"Read".*"hooks" has no effect/s);
});

test('an example in the prompt is not taken for a restriction', () => {
  expect(said(`${front('name: x')}\`\`\`yaml\ntools: Read\n\`\`\`\nTools: use them well.\n\n    paths: [src]\n`)).toBe(
    '',
  );
});
