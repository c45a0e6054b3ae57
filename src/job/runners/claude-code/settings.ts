// A role as Claude Code's permission rules and sandbox. The grants share one file with the denials and the hook, so if
// Claude Code ever ignores that file, the session is left with less and not with more.
import type { Run } from '../run.ts';
import { scratchFolder, unreadable, unwritable } from '../sandbox.ts';
import { shimFolder } from '../scripts.ts';
import { allowedHosts, EDIT_TOOLS, grantedTools, READ_TOOLS, readRule, type ToolRule, writeRule } from '../tools.ts';
import { CLAUDE_CODE } from './cli.ts';

/**
 * These run outside the sandbox, if they are a whole command with no chain, substitution or prefix.
 * None of them takes a file or starts a program.
 */
const REPORTING = [
  ...['checkpoint', 'done', 'block', 'approve', 'reject', 'comment', 'add', 'tell', 'learn'],
  ...['request', 'poll', 'reflect', 'insights', 'reconcile', 'rule', 'reopen'],
  ...['list', 'show', 'search', 'history', 'inbox', 'status'],
];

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

export function claudeCodeSettings(run: Run, isSandboxed: boolean): Record<string, unknown> {
  const { call } = run;
  const tools = grantedTools(call.role, call.mode);
  const hidden = unreadable(run);
  const readOnly = [...unwritable(run), ...(call.mode === 'review' ? [call.cwd] : [])];

  const allow = tools.flatMap((tool) => {
    if (tool.pattern !== null) return byFamily(tool);
    if (EDIT_TOOLS.includes(tool.name)) return 'Edit(./**)';
    return READ_TOOLS.includes(tool.name) ? [call.root, run.temp].flatMap((path) => under('Read', path)) : tool.name;
  });
  const deny = [
    ...call.role.disallowedTools.map(readRule).map(byFamily),
    ...hidden.flatMap((path) => under('Read', path)),
    ...[...call.protect.read, ...readOnly].flatMap((path) => under('Edit', path)),
  ];
  const secrets = [...CLAUDE_CODE.keys, ...CLAUDE_CODE.tokens];
  const sandbox = {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // Otherwise any command is allowed, whatever the role's Bash patterns say.
    autoAllowBashIfSandboxed: false,
    excludedCommands: REPORTING.map((command) => `crewtab ${command} *`),
    filesystem: {
      denyRead: hidden,
      allowRead: [shimFolder(call)],
      denyWrite: readOnly,
      allowWrite: [scratchFolder(run)],
    },
    network: { allowedDomains: allowedHosts(tools), allowLocalBinding: true },
    credentials: { envVars: secrets.map((name) => ({ name, mode: 'deny' })) },
  };
  return {
    permissions: { allow: [...new Set(allow), 'mcp__crewtab'], deny },
    sandbox: isSandboxed ? sandbox : { enabled: false },
  };
}
