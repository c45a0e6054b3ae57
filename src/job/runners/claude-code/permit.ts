import { relative, resolve } from 'node:path';
import { realPath } from '../../../os/folders.ts';
import type { AgentCall } from '../../agent-call.ts';
import { pathMatcher } from '../denials.ts';
import type { HookInput } from '../hook.ts';
import { EDIT_TOOLS, grantedTools } from '../tools.ts';

/**
 * Claude Code asks before it edits .npmrc, .husky/, .vscode/ and their like, whatever its rules allow. In a checkout
 * they are files like any other, and are reviewed.
 */
export function permitsEdit(
  { role, mode, cwd }: AgentCall,
  { tool_name: tool, tool_input: input }: HookInput,
): boolean {
  if (!EDIT_TOOLS.includes(tool)) return false;
  const named = resolve(cwd, String(input.file_path ?? input.notebook_path));
  const path = relative(cwd, named);
  if (realPath(named) !== named || /^(\.\.|~)(\/|$)|(^|\/)\.git(\/|$)/i.test(path)) return false;
  const edits = grantedTools(role, mode).filter(({ name }) => EDIT_TOOLS.includes(name));
  return edits.some(({ pattern }) => pattern === null) || (pathMatcher(edits, EDIT_TOOLS, cwd)?.(path) ?? false);
}
