// The small shell scripts that a call's folder holds.

import { join } from 'node:path';
import { writeAtomically } from '../../os/files.ts';
import { shellWord } from '../../os/shell-word.ts';
import type { AgentCall } from '../agent-call.ts';

const USE_MCP = `echo "crewtab cannot reach the team's files from inside the sandbox. Use its MCP tools: mcp__crewtab__checkpoint, mcp__crewtab__done and the others." >&2; exit 1`;

/** Writes a file that only this user can read into the call's folder, and returns its path. */
export function writePrivate(call: AgentCall, name: string, text: string): string {
  const path = join(call.dir, name);
  writeAtomically(path, text, { mode: text.startsWith('#!') ? 0o700 : 0o600 });
  return path;
}

export function shimFolder(call: AgentCall): string {
  return join(call.dir, 'bin');
}

/**
 * The session's `crewtab`. It carries the token itself, so clearing the environment does not make an agent the owner.
 * It refuses -C because it may run outside the sandbox, where a team of the agent's own making would run its hooks.
 */
export function writeShim(call: AgentCall, crewtab: { argv: string[]; token: string }): void {
  const script = `#!/bin/sh
for word do
  case $word in -C* | -[a-z]C*)
    echo "In a session, crewtab acts on the session's own team. Leave out -C." >&2
    exit 2
  esac
done
if ! (: >> ${shellWord(join(shimFolder(call), 'crewtab'))}) 2> /dev/null; then
  ${USE_MCP}
fi
CREWTAB_TOKEN=${shellWord(crewtab.token)} exec ${crewtab.argv.map(shellWord).join(' ')} "$@"
`;
  writePrivate(call, 'bin/crewtab', script);
}

/** For a sandbox that nothing may leave: a `crewtab` in this folder that only points to the MCP tools. */
export function writeSignpost(folder: string): void {
  writeAtomically(join(folder, 'crewtab'), `#!/bin/sh\n${USE_MCP}\n`, { mode: 0o700 });
}
