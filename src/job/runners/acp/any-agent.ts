// An agent of which nothing is known but that it speaks the protocol.
import type { ToolKind } from '@agentclientprotocol/sdk';
import { DEFAULT_MODEL } from '../../../team/values.ts';
import { showProgram } from '../command/launch.ts';
import { hasShell } from '../tools.ts';
import type { OpenProfile, ToolCall } from './profile.ts';

const BY_KIND: Partial<Record<ToolKind, string>> = {
  ...{ execute: 'Bash', read: 'Read', search: 'Grep', fetch: 'WebFetch' },
  ...{ edit: 'Edit', delete: 'Edit', move: 'Edit' },
};

const LIMIT: RegExp =
  /\b(status|code|error|HTTP)\W{0,3}429\b|too many requests|rate.?limit(ed|_error| exceeded| reached)/i;

export const anyAgent =
  (command: string[]): OpenProfile =>
  async (run, { system, servers }) => {
    const { call, sandbox } = run;
    const names = [...(call.reports ? ['crewtab'] : []), ...servers.map(({ name }) => name)];
    let complaints = 0;

    function toolOf({ kind, name, firstTitle, locations }: ToolCall): string {
      // The forms are mcp__docs__search, docs_search, docs/search and "search (docs MCP Server)".
      const said = name ?? firstTitle;
      const isOf = (server: string): boolean =>
        said.includes(`(${server} MCP`) ||
        ['_', '-', ':', '/'].some((mark) => said.replace(/^mcp[_.:-]+/, '').startsWith(server + mark));
      const server = kind === 'execute' || kind === 'edit' || locations?.length ? undefined : names.find(isOf);
      if (server !== undefined) return `mcp__${server}`;
      if (kind === 'think') return 'Think';
      // A tool of no known kind may do whatever a shell can.
      return BY_KIND[kind ?? 'other'] ?? (hasShell(call.role, call.mode) ? 'Other' : 'Unknown');
    }

    return {
      argv: showProgram(run, command),
      env: sandbox?.environment(run.env) ?? run.env,
      untold: { system, model: call.model === DEFAULT_MODEL ? null : call.model },
      asShell: (program) => program,
      secrets: [],
      toolOf,
      hear({ sessionUpdate }): void {
        if (sessionUpdate !== 'agent_thought_chunk') complaints = 0;
      },
      // The protocol has no word for a rate limit, and agents retry in silence. Some say so in their log.
      readLog(line): void {
        sandbox?.refusals.readOutput(line);
        if (LIMIT.test(line) && ++complaints === 3) run.end({ kind: 'limited', reason: line, resetsAt: null });
      },
    };
  };
