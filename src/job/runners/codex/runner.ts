import { cliEnvironment, cliVariables } from '../cli.ts';
import { type Entry, toolFaults } from '../restrictions.ts';
import type { Runner } from '../runner.ts';
import { CODEX } from './cli.ts';

const NO_MAX_TURNS: string =
  'Codex cannot enforce maxTurns. Use tool_budget instead, or give the role runner: claude-code.';

function beyondCodex({ key, name, pattern }: Entry, hasShell: boolean): string | null {
  const wayOut = 'or give the role runner: claude-code.';
  if (pattern !== null && !(key === 'tools' && name === 'WebFetch')) {
    return `has a pattern, and Codex has whole tools only. Remove it (paths limits edits), ${wayOut}`;
  }
  if (name === 'Read' && key === 'tools' && !hasShell) {
    return `needs Bash, as Codex reads files only through its shell. Allow Bash, ${wayOut}`;
  }
  if (name === 'Read' && key === 'disallowedTools' && hasShell) {
    return `cannot be denied while the role has Bash, through which Codex reads. Remove it, ${wayOut}`;
  }
  return null;
}

export const codex: Runner = {
  command: [CODEX.program],
  needsBudget: true,
  exitsWithRefusal: false,
  tellsDollars: (modelHasPrice) => modelHasPrice,
  variables: (access) => cliVariables(CODEX, access),
  environment: (access) => cliEnvironment(CODEX, access),
  unenforceable: (role) => [...toolFaults(role, beyondCodex), ...(role.maxTurns === undefined ? [] : [NO_MAX_TURNS])],
  check: async (installation) => (await import('../check-cli.ts')).checkCli(CODEX, installation),
  launch: async (run) => (await import('./launch.ts')).launchCodex(run),
};
