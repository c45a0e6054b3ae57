import { closest } from 'fastest-levenshtein';
import type { Role } from '../../team/role.ts';
import { doubtTool, TOOLS } from '../../team/tool-names.ts';
import { grantedTools, grants, isCrewtabTool, readRule, type ToolRule, writeRule } from './tools.ts';

export type Entry = ToolRule & { key: 'tools' | 'disallowedTools' };

/** What is wrong with an entry under any runner. */
function misnamed({ key, name }: Entry): string | null {
  if (key === 'disallowedTools' && isCrewtabTool(name)) {
    return "is one of crewtab's own tools, which every session has. Remove it: a role's level sets its rights.";
  }
  if (TOOLS.includes(name) || name.startsWith('mcp__') || (key === 'tools' && name === '*')) return null;
  // It may be newer than the list, so it is only warned of.
  if (doubtTool(name)?.kind === 'unknown') return null;
  const lower = TOOLS.map((tool) => tool.toLowerCase());
  const nearest = TOOLS[lower.indexOf(closest(name.toLowerCase().replace(/\(.*/s, ''), lower))];
  return `is not a tool, so it would be ignored. Did you mean ${nearest}? A pattern is written as in Bash(git diff:*).`;
}

/** The faults in a role's lists of tools. `beyond` says what one runner cannot enforce. */
export function toolFaults(role: Role, beyond: (entry: Entry, hasShell: boolean) => string | null): string[] {
  const hasShell = grants(grantedTools(role, 'work'), 'Bash');
  const entries = (['tools', 'disallowedTools'] satisfies Entry['key'][]).flatMap((key) =>
    (role[key] ?? []).map((text): Entry => ({ key, ...readRule(text) })),
  );
  return entries.flatMap((entry) => {
    const fault = misnamed(entry) ?? beyond(entry, hasShell);
    return fault === null ? [] : `"${writeRule(entry)}" in ${entry.key} ${fault}`;
  });
}
