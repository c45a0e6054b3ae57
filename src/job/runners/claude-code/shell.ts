// Claude Code's shell inside the sandbox: without the sign-in, and without the paths that the role denies.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../../os/find-program.ts';
import { shellWord } from '../../../os/shell-word.ts';
import { type Rule, rulesFor } from '../../sandbox/mounts.ts';
import { deniedMounts } from '../denials.ts';
import type { ModelAccess } from '../model-access.ts';
import type { Run } from '../run.ts';
import { writeGiven } from '../scripts.ts';
import { readRule } from '../tools.ts';

/** The variables that make Claude Code start every command, hook and MCP server in that shell. */
export function shellVariables(run: Run, { masked, folder, signInFolder }: ModelAccess): Record<string, string> {
  const snapshots = join(folder, 'shell-snapshots');
  mkdirSync(snapshots);
  const rules: Rule[] = [
    ...rulesFor('read', [folder]),
    ...rulesFor('write', [snapshots]),
    ...deniedMounts(run.call.role.disallowedTools.map(readRule), run.call.cwd),
  ];
  // Claude Code takes no shell by another name.
  const shell = writeGiven(run.call, 'shell/bash', masked(findProgram('bash', run.env) ?? '/bin/bash', rules));
  return {
    CLAUDE_CODE_SHELL: shell,
    CLAUDE_CODE_SHELL_PREFIX: writeGiven(run.call, 'shell/prefix', `#!/bin/sh\nexec ${shellWord(shell)} -c "$1"\n`),
    // The sandbox would refuse it, and the log would name each host.
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_SECURESTORAGE_CONFIG_DIR: signInFolder,
  };
}
