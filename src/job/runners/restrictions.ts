import { closest } from 'fastest-levenshtein';
import type { Role } from '../../team/role.ts';
import type { Settings } from '../../team/settings.ts';
import { TOOLS } from '../../team/tool-names.ts';
import type { RunnerChoice } from '../../team/values.ts';
import {
  EDIT_TOOLS,
  grantedTools,
  grants,
  isCrewtabTool,
  READ_TOOLS,
  readRule,
  type ToolRule,
  writeRule,
} from './tools.ts';

type Sandbox = Settings['sandbox'];
type Entry = ToolRule & { key: 'tools' | 'disallowedTools' };

const FILE_TOOLS = [...READ_TOOLS, ...EDIT_TOOLS];

/** What is wrong with an entry under any runner. */
function misnamed({ key, name }: Entry): string | null {
  if (key === 'disallowedTools' && isCrewtabTool(name)) {
    return "is one of crewtab's own tools, which every session has. Remove it: a role's level sets its rights.";
  }
  if (TOOLS.includes(name) || name.startsWith('mcp__') || (key === 'tools' && name === '*')) return null;
  const lower = TOOLS.map((tool) => tool.toLowerCase());
  const nearest = TOOLS[lower.indexOf(closest(name.toLowerCase().replace(/\(.*/s, ''), lower))];
  return `is not a tool, so it would be ignored. Did you mean ${nearest}? A pattern is written as in Bash(git diff:*).`;
}

function beyondClaudeCode({ key, name, pattern }: Entry, hasOpenShell: boolean): string | null {
  if (pattern === null || !FILE_TOOLS.includes(name)) return null;
  if (/^\/[^/]/.test(pattern)) {
    return "starts with one slash, which is neither root. Start it with ./ for the project's root, or // for the disk's.";
  }
  if (key === 'tools' && READ_TOOLS.includes(name) && !/^(\/\/|~\/)/.test(pattern)) {
    return `limits nothing: a role that reads can read its whole project. Write ${name}, and list what it must not read in disallowedTools.`;
  }
  if (key === 'disallowedTools' && hasOpenShell) {
    return 'cannot bind a shell while the sandbox is off. Set sandbox: auto, or take Bash from the role.';
  }
  return null;
}

function beyondCodex({ key, name, pattern }: Entry, hasShell: boolean): string | null {
  const wayOut = 'or give the role runner: claude-code.';
  if (pattern !== null && !(key === 'tools' && name === 'WebFetch')) {
    return `has a pattern, and Codex has whole tools only. Remove it (paths limits edits), ${wayOut}`;
  }
  if (name === 'Read' && key === 'tools' && !hasShell) {
    return `needs Bash, as Codex reads files only through its shell. Allow Bash, ${wayOut}`;
  }
  if (name === 'Read' && key === 'disallowedTools' && hasShell) {
    return `cannot be denied while the role has Bash, through which Codex reads. Remove it, ${wayOut}`;
  }
  return null;
}

function beyondCommand(role: Role, sandbox: Sandbox): string[] {
  const declared = {
    tools: role.tools !== undefined,
    disallowedTools: role.disallowedTools.length > 0,
    maxTurns: role.maxTurns !== undefined,
    tool_budget: role.tool_budget !== undefined,
  };
  const wayOut = 'or use the claude-code runner.';
  const faults = Object.entries(declared)
    .filter(([, isDeclared]) => isDeclared)
    .map(([key]) => `The command runner cannot enforce ${key}. Remove ${key} from the role, ${wayOut}`);
  if (sandbox === 'required') faults.push(`The command runner has no sandbox. Set sandbox: auto, ${wayOut}`);
  return faults;
}

/** Each restriction of the role that this runner cannot enforce, as a sentence with the way out. */
export function unenforceable(runner: RunnerChoice, role: Role, sandbox: Sandbox): string[] {
  if (typeof runner !== 'string') return beyondCommand(role, sandbox);
  const hasShell = grants(grantedTools(role, 'work'), 'Bash');
  const entries = (['tools', 'disallowedTools'] satisfies Entry['key'][]).flatMap((key) =>
    (role[key] ?? []).map((text): Entry => ({ key, ...readRule(text) })),
  );
  const faults = entries.flatMap((entry) => {
    const fault =
      misnamed(entry) ??
      (runner === 'codex' ? beyondCodex(entry, hasShell) : beyondClaudeCode(entry, hasShell && sandbox === 'off'));
    return fault === null ? [] : `"${writeRule(entry)}" in ${entry.key} ${fault}`;
  });
  if (runner === 'codex' && role.maxTurns !== undefined) {
    faults.push('Codex cannot enforce maxTurns. Use tool_budget instead, or give the role runner: claude-code.');
  }
  return faults;
}
