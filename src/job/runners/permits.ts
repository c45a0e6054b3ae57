// For a runner whose agent knows nothing of the role, so that each call is weighed here.
import { denialOf } from './denials.ts';
import { isFree } from './guard.ts';
import { coversTool, type RoleServer, serverGrants } from './mcp-servers.ts';
import type { Run } from './run.ts';
import { grantedTools, grants, writeRule } from './tools.ts';

/** `grantedBy` is the role's tools of which any one grants this. Null if the role and the project allow the call. */
export function refusalOf(
  run: Run,
  servers: RoleServer[],
  { tool, grantedBy, command }: { tool: string; grantedBy: string[]; command: string },
): string | null {
  const { role, mode, guide } = run.call;
  // Agents write a dash in a server's or a tool's name as an underscore.
  const covers = (rule: string): boolean => coversTool(rule.replaceAll('-', '_'), tool.replaceAll('-', '_'));
  const isGranted = tool.startsWith('mcp__')
    ? serverGrants(run, servers).some(covers) && !role.disallowedTools.some(covers)
    : grants(grantedTools(role, mode), ...grantedBy);
  if (!isFree(tool) && !isGranted) return `This session may not use ${tool}.`;
  const denial = tool === 'Bash' && denialOf(guide?.deny ?? [], command);
  return denial ? `The project's .claude/settings.json denies ${writeRule(denial)}.` : null;
}
