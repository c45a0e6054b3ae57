// Claude Code's shell inside the sandbox: without the sign-in, and without the paths that the role denies.
import { mkdirSync, readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { findProgram } from '../../../os/find-program.ts';
import { shellWord } from '../../../os/shell-word.ts';
import { globMatcher } from '../../../team/globs.ts';
import { type Rule, rulesFor } from '../../sandbox/mounts.ts';
import type { ModelAccess } from '../model-access.ts';
import type { Run } from '../run.ts';
import { writeGiven } from '../scripts.ts';
import { EDIT_TOOLS, READ_TOOLS, readRule } from '../tools.ts';

function matching(folder: string, matches: (path: string) => boolean): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (matches(path)) return path;
    return entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name) ? matching(path, matches) : [];
  });
}

/** What is there now, in the working folder, of the paths that the role denies to these tools. */
function denied({ call }: Run, tools: string[]): string[] {
  const patterns = call.role.disallowedTools.map(readRule).flatMap(({ name, pattern }) => {
    if (pattern === null || !tools.includes(name)) return [];
    // As in .gitignore, a bare name matches at any depth.
    return pattern.includes('/') ? relative(call.cwd, resolve(call.cwd, pattern)) : `**/${pattern}`;
  });
  if (patterns.length === 0) return [];
  const matches = globMatcher(patterns);
  return matching(call.cwd, (path) => matches(relative(call.cwd, path)));
}

/** The variables that make Claude Code start every command, hook and MCP server in that shell. */
export function shellVariables(run: Run, { masked, folder, signInFolder }: ModelAccess): Record<string, string> {
  const snapshots = join(folder, 'shell-snapshots');
  mkdirSync(snapshots);
  const rules: Rule[] = [
    ...rulesFor('read', [folder, ...denied(run, EDIT_TOOLS)]),
    ...rulesFor('write', [snapshots]),
    ...rulesFor('none', denied(run, READ_TOOLS)),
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
