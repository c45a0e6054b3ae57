// A role's MCP servers as Codex's settings. Those are arguments, which `ps` shows, so no secret goes in them.
import { type RoleServer, serverScript } from '../mcp-servers.ts';
import type { ModelAccess } from '../model-access.ts';
import type { Run } from '../run.ts';
import { writeGiven } from '../scripts.ts';
import { CODEX } from './cli.ts';

export interface CodexServers {
  settings: Record<string, unknown>;
  /** More variables for Codex. */
  env: Record<string, string>;
}

export function codexServers({ call, env: own }: Run, servers: RoleServer[], access: ModelAccess | null): CodexServers {
  const env: Record<string, string> = {};
  const passed = Object.keys(access?.env ?? own).filter((name) => !CODEX.keys.includes(name));

  function transport(server: RoleServer, at: number): object {
    const { url, headers = {} } = server;
    if (url !== undefined) {
      const variables = Object.entries(headers).map(([header, value], index) => {
        const variable = `CREWTAB_MCP_${at}_${index}`;
        env[variable] = value;
        return [header, variable];
      });
      return { url, env_http_headers: Object.fromEntries(variables) };
    }
    const script = serverScript(call, server, at);
    // Codex starts a server outside its own sandbox, where the sign-in is.
    return { command: access ? writeGiven(call, `mcp/${at}-masked`, access.masked(script)) : script, env_vars: passed };
  }

  const common = { startup_timeout_sec: 60, default_tools_approval_mode: 'approve' };
  const settings = Object.fromEntries(
    servers.map((server, at) => [server.name, { ...transport(server, at), ...common }]),
  );
  return { settings, env };
}
