// Claude Code asks before it changes .npmrc, .husky/, .vscode/ and their like, whatever its rules allow. In a checkout
// they are files like any other, and are reviewed.
import { relative, resolve } from 'node:path';
import { realPath } from '../../../os/folders.ts';
import { denialOf, pathMatcher } from '../denials.ts';
import { isScratch } from '../guard.ts';
import type { HookInput } from '../hook.ts';
import type { Run } from '../run.ts';
import { EDIT_TOOLS, grantedTools, readRule } from '../tools.ts';

const GUARDED: RegExp = /(^|[\s/'">])\.(npmrc|yarnrc|husky|vscode|idea|devcontainer|claude|mcp\.json|pre-commit)/;

function permitsEdit(run: Run, file: string): boolean {
  const { role, mode, cwd } = run.call;
  if (isScratch(run, file)) return true;
  const named = resolve(cwd, file);
  const path = relative(cwd, named);
  if (realPath(named) !== named || /^(\.\.|~)(\/|$)|(^|\/)\.git(\/|$)/i.test(path)) return false;
  const edits = grantedTools(role, mode).filter(({ name }) => EDIT_TOOLS.includes(name));
  return edits.some(({ pattern }) => pattern === null) || (pathMatcher(edits, EDIT_TOOLS, cwd)?.(path) ?? false);
}

/** Only the sandbox can tell the checkout's .npmrc from the owner's. */
function permitsCommand({ call: { role, mode, guide }, sandbox }: Run, command: string): boolean {
  const hasOpenShell = grantedTools(role, mode).some(({ name, pattern }) => name === 'Bash' && pattern === null);
  const denial = denialOf([...role.disallowedTools.map(readRule), ...(guide?.deny ?? [])], command);
  return sandbox !== null && hasOpenShell && denial === undefined && GUARDED.test(command);
}

export function permits(run: Run, { tool_name: tool, tool_input: input }: HookInput): boolean {
  if (tool === 'Bash') return permitsCommand(run, String(input.command));
  return EDIT_TOOLS.includes(tool) && permitsEdit(run, String(input.file_path ?? input.notebook_path));
}
