// A role as Claude Code's permission rules and sandbox. The grants share one file with the denials and the hook, so if
// Claude Code ever ignores that file, the session is left with less and not with more.
import { join } from 'node:path';
import { guideIn } from '../../sandbox/folders.ts';
import type { Access } from '../../sandbox/mounts.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { MAC_WRITABLE } from '../../sandbox/seatbelt.ts';
import type { Run } from '../run.ts';
import { EDIT_TOOLS, grantedTools, READ_TOOLS, readRule, type ToolRule, writeRule } from '../tools.ts';
import { CLAUDE_CODE } from './cli.ts';

/** Rules are in gitignore's syntax, and take a path as absolute only after two slashes. */
function under(tool: 'Read' | 'Edit', path: string): string[] {
  const literal = `/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
  return [`${tool}(${literal})`, `${tool}(${literal}/**)`];
}

/** Only Read and Edit rules bind a path: each covers its whole family of tools, and `Write(path)` does nothing. */
function byFamily({ name, pattern }: ToolRule): string {
  if (pattern === null) return name;
  const family = EDIT_TOOLS.includes(name) ? 'Edit' : READ_TOOLS.includes(name) ? 'Read' : name;
  return writeRule({ name: family, pattern });
}

/** For macOS, where a CLI cannot run inside crewtab's sandbox: its own, as near to that as its settings go. */
function ownSandbox({ bounds, rules }: Sandbox, sockets: string): Record<string, unknown> {
  const paths = (wanted: Access): string[] => rules().flatMap(([access, path]) => (access === wanted ? path : []));
  const secrets = [...CLAUDE_CODE.keys, ...CLAUDE_CODE.tokens];
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // Otherwise any command is allowed, whatever the role's Bash patterns say.
    autoAllowBashIfSandboxed: false,
    filesystem: {
      denyRead: paths('none'),
      allowRead: [...paths('read'), ...paths('write')],
      allowWrite: [...paths('write'), ...MAC_WRITABLE],
    },
    network: {
      allowedDomains: [...bounds.hosts, ...bounds.registries.urls.map((url) => new URL(url).hostname)],
      allowLocalBinding: true,
      allowUnixSockets: [sockets],
    },
    credentials: { envVars: secrets.map((name) => ({ name, mode: 'deny' })) },
  };
}

/** `signIns` is where the CLI has its sign-in inside the sandbox. Its file tools are not in the shell that hides those. */
export function claudeCodeSettings(
  { call, sandbox, temp }: Run,
  signIns: string[],
  serverGrants: string[],
): Record<string, unknown> {
  const { HOME = '/', CLAUDE_CONFIG_DIR = join(HOME, '.claude') } = call.ownerEnv;
  const hidden = [...call.protect.read, ...signIns, join(CLAUDE_CONFIG_DIR, '.credentials.json'), '/proc'];
  // A screenshot or a log is often put there, and in a sandbox that nests they are the job's own.
  const scratch = sandbox?.nests ? ['/tmp', '/var/tmp'] : [];
  const readable = [
    ...scratch,
    temp,
    guideIn(call.dir),
    ...(sandbox ? [...call.bounds.read, ...call.bounds.write] : [call.root]),
  ];
  const allow = grantedTools(call.role, call.mode).flatMap((tool) => {
    if (tool.pattern !== null) return byFamily(tool);
    if (EDIT_TOOLS.includes(tool.name)) return 'Edit(./**)';
    return READ_TOOLS.includes(tool.name) ? readable.flatMap((path) => under('Read', path)) : tool.name;
  });
  const deny = [
    ...[...call.role.disallowedTools.map(readRule), ...(call.guide?.deny ?? [])].map(byFamily),
    ...hidden.flatMap((path) => under('Read', path)),
    ...[...hidden, ...call.protect.write].flatMap((path) => under('Edit', path)),
  ];
  return {
    permissions: { allow: [...new Set([...allow, ...serverGrants]), 'mcp__crewtab'], deny },
    sandbox: sandbox === null || sandbox.nests ? { enabled: false } : ownSandbox(sandbox, temp),
  };
}
