// A role's tools, which are named as Claude Code names them whatever the runner.

import type { Mode } from '../../task/actor.ts';
import type { Role } from '../../team/role.ts';
import { IDLE_TOOLS } from '../../team/tool-names.ts';

export const READ_TOOLS = ['Read', 'Glob', 'Grep', 'LS', 'NotebookRead'];
export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

const DEFAULT_TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Glob', 'Grep'];
const FORMER_NAMES: Record<string, string> = { Task: 'Agent' };

/** `Bash(git diff:*)` is the tool Bash with the pattern `git diff:*`. */
export interface ToolRule {
  name: string;
  pattern: string | null;
}

export function readRule(text: string): ToolRule {
  const [, name = text.trim(), pattern = null] = /^([^(]+)\((.+)\)$/s.exec(text.trim()) ?? [];
  return { name: FORMER_NAMES[name] ?? name, pattern: pattern === '*' ? null : pattern };
}

export function writeRule({ name, pattern }: ToolRule): string {
  return pattern === null ? name : `${name}(${pattern})`;
}

export function isCrewtabTool(name: string): boolean {
  return name === 'mcp__crewtab' || name.startsWith('mcp__crewtab__');
}

/** What a session may use besides crewtab's own tools. Triage gets nothing, and a review nothing that edits. */
export function grantedTools(role: Role, mode: Mode): ToolRule[] {
  if (mode === 'triage') return [];
  const denied = role.disallowedTools.map(readRule).filter((rule) => rule.pattern === null);
  const removed = [...denied.map((rule) => rule.name), ...(mode === 'review' ? EDIT_TOOLS : [])];
  return (role.tools ?? ['*'])
    .flatMap((text) => (text === '*' ? DEFAULT_TOOLS : text))
    .map(readRule)
    .filter(({ name }) => !removed.includes(name) && !isCrewtabTool(name) && !IDLE_TOOLS.has(name));
}

export function grants(tools: ToolRule[], ...names: string[]): boolean {
  return tools.some((tool) => names.includes(tool.name));
}

/** Whether it may run any command at all. */
export function hasShell(role: Role, mode: Mode): boolean {
  const isLimited = role.disallowedTools.some((rule) => readRule(rule).name === 'Bash');
  return !isLimited && grantedTools(role, mode).some(({ name, pattern }) => name === 'Bash' && pattern === null);
}

/** The hosts that `WebFetch(domain:...)` names. A sandboxed shell can reach them too. */
export function allowedHosts(tools: ToolRule[]): string[] {
  return tools.flatMap(({ name, pattern }) =>
    name === 'WebFetch' && pattern?.startsWith('domain:') ? pattern.slice('domain:'.length) : [],
  );
}
