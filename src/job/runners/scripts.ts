// The files that crewtab writes for one call. In the sandbox, an agent can read them and cannot change them.

import { join } from 'node:path';
import { writeAtomically } from '../../os/files.ts';
import { shellWord } from '../../os/shell-word.ts';
import type { AgentCall } from '../agent-call.ts';
import { givenIn } from '../sandbox/folders.ts';
import { clientScript, type Reports, serveReports } from '../sandbox/reports.ts';
import type { Run } from './run.ts';

/** Writes a file that only this user can read, and returns its path. */
export function writeGiven({ dir }: AgentCall, name: string, text: string): string {
  const path = join(givenIn(dir), name);
  writeAtomically(path, text, { mode: text.startsWith('#!') ? 0o700 : 0o600 });
  return path;
}

export const shimOf = ({ dir }: AgentCall): string => join(givenIn(dir), 'bin/crewtab');

/** It carries the token itself, so clearing the environment does not make an agent the owner. */
function directShim({ argv, token }: NonNullable<Reports['direct']>): string {
  return `#!/bin/sh
for word do
  case $word in -C* | -[a-z]C*)
    echo "In a session, crewtab acts on the session's own team. Leave out -C." >&2
    exit 2
  esac
done
CREWTAB_TOKEN=${shellWord(token)} exec ${argv.map(shellWord).join(' ')} "$@"
`;
}

/** Writes the session's `crewtab`. */
export async function openShim({ call, sandbox, temp, defer }: Run, reports: Reports): Promise<void> {
  if (sandbox === null && reports.direct !== null) {
    writeGiven(call, 'bin/crewtab', directShim(reports.direct));
    return;
  }
  const socket = join(temp, 'reports.sock');
  const close = await serveReports(socket, reports);
  defer(() => {
    close();
    return reports.settled();
  });
  const client = writeGiven(call, 'report.cjs', clientScript(socket, sandbox?.nests ?? true));
  writeGiven(
    call,
    'bin/crewtab',
    `#!/bin/sh\nNODE_OPTIONS= exec ${shellWord(process.execPath)} ${shellWord(client)} "$@"\n`,
  );
}
