// A role's own MCP servers, as the CLIs need them.

import { shellWord } from '../../os/shell-word.ts';
import type { McpServer } from '../../team/role.ts';
import { serverOf } from '../../team/tool-names.ts';
import type { AgentCall } from '../agent-call.ts';
import type { Run } from './run.ts';
import { writeGiven } from './scripts.ts';
import { grantedTools } from './tools.ts';

export type RoleServer = McpServer & { name: string };

/** Fills in `${NAME}` and `${NAME:-default}` from the variables that the role's `env` or the team's names. */
function filled({ call, env, report }: Run, text: string): string {
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, otherwise?: string) => {
    const isGiven =
      !/^(ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|AWS|GEMINI|GOOGLE|OPENROUTER|OPENCODE)_/.test(name) ||
      call.passEnv.includes(name);
    const value = (isGiven && env[name]) || otherwise;
    if (value === undefined)
      report({ type: 'warning', text: `An MCP server needs ${name}. Name it in the role's env, and put it in .env.` });
    return value ?? '';
  });
}

export function roleServers(run: Run): RoleServer[] {
  const { role, mode } = run.call;
  const fill = (text: string): string => filled(run, text);
  const fillAll = (table: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(table).map(([name, text]) => [name, fill(text)]));
  return Object.entries(mode === 'triage' ? {} : role.mcpServers).flatMap(([name, server]): RoleServer[] => {
    const { type = 'http', command, args = [], env, url, headers } = server;
    if (role.disallowedTools.some((tool) => [`mcp__${name}`, `mcp__${name}__*`].includes(tool))) return [];
    if (command) return [{ name, command: fill(command), args: args.map(fill), env: fillAll(env) }];
    return url ? [{ name, type, url: fill(url), headers: fillAll(headers) }] : [];
  });
}

/** All of a server's tools, as `mcp__docs`, unless the role's `tools` picks some. */
export function serverGrants({ call }: Run, servers: RoleServer[]): string[] {
  const named = grantedTools(call.role, call.mode).map((tool) => tool.name);
  return servers.flatMap(({ name }) => {
    const isPicked = call.role.tools?.some((tool) => serverOf(tool) === name);
    return isPicked ? named.filter((tool) => serverOf(tool) === name) : `mcp__${name}`;
  });
}

export const serverUrls = (servers: RoleServer[]): string[] => servers.flatMap(({ url }) => url ?? []);

/** What a CLI's own tools reach: the role's servers, and any host if it may fetch from any. */
export function toolHosts({ call }: Run, servers: RoleServer[]): string[] {
  const granted = grantedTools(call.role, call.mode);
  const fetchesAnything = granted.some(({ name, pattern }) => name === 'WebFetch' && pattern === null);
  return [...(fetchesAnything ? ['*'] : []), ...serverUrls(servers)];
}

/** A program that starts a server with its variables, which so stay out of a CLI's arguments. */
export function serverScript(call: AgentCall, { command = '', args = [], env = {} }: RoleServer, at: number): string {
  const words = ['env', ...Object.entries(env).map((pair) => pair.join('=')), command, ...args];
  return writeGiven(call, `mcp/${at}`, `#!/bin/sh\nexec ${words.map(shellWord).join(' ')}\n`);
}

export function coversTool(rule: string, tool: string): boolean {
  if (rule.endsWith('*')) return tool.startsWith(rule.slice(0, -1));
  return tool === rule || tool.startsWith(`${rule}__`);
}
