import { cliEnvironment, cliVariables } from '../cli.ts';
import { type Entry, toolFaults } from '../restrictions.ts';
import type { Runner } from '../runner.ts';
import { EDIT_TOOLS, READ_TOOLS } from '../tools.ts';
import { CLAUDE_CODE } from './cli.ts';

const FILE_TOOLS: string[] = [...READ_TOOLS, ...EDIT_TOOLS];

function beyondClaudeCode({ key, name, pattern }: Entry, hasOpenShell: boolean): string | null {
  if (pattern === null || !FILE_TOOLS.includes(name)) return null;
  if (/^\/[^/]/.test(pattern)) {
    return "starts with one slash, which is neither root. Start it with ./ for the project's root, or // for the disk's.";
  }
  if (key === 'tools' && READ_TOOLS.includes(name) && !/^(\/\/|~\/)/.test(pattern)) {
    return `limits nothing: a role that reads can read its whole project. Write ${name}, and list what it must not read in disallowedTools.`;
  }
  if (key === 'disallowedTools' && hasOpenShell) {
    return 'cannot bind a shell while the sandbox is off. Set sandbox: required, or take Bash from the role.';
  }
  return null;
}

export const claudeCode: Runner = {
  command: [CLAUDE_CODE.program],
  needsBudget: true,
  exitsWithRefusal: false,
  tellsDollars: () => true,
  variables: (access) => cliVariables(CLAUDE_CODE, access),
  environment: (access) => cliEnvironment(CLAUDE_CODE, access),
  unenforceable: (role, sandbox) =>
    toolFaults(role, (entry, hasShell) => beyondClaudeCode(entry, hasShell && sandbox === 'off')),
  check: async (installation) => (await import('../check-cli.ts')).checkCli(CLAUDE_CODE, installation),
  launch: async (run) => (await import('./launch.ts')).launchClaudeCode(run),
};
