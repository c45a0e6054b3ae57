import type { Role } from '../../../team/role.ts';
import { allowedEnvironment } from '../../environment.ts';
import { type Entry, toolFaults } from '../restrictions.ts';
import type { Runner } from '../runner.ts';
import type { OpenProfile } from './profile.ts';

const WAY_OUT: string = 'or give the role runner: claude-code.';

export function beyondAcp(role: Role, more: (entry: Entry) => string | null = () => null): string[] {
  const faults = toolFaults(role, (entry) =>
    entry.pattern === null
      ? more(entry)
      : `has a pattern, and an ACP agent has whole tools only. Remove it (paths limits edits), ${WAY_OUT}`,
  );
  const turns = `An ACP agent cannot enforce maxTurns. Use tool_budget instead, ${WAY_OUT}`;
  return role.maxTurns === undefined ? faults : [...faults, turns];
}

/** What all these runners share. */
export function speaksAcp(
  load: () => Promise<OpenProfile>,
): Omit<Runner, 'command' | 'variables' | 'environment' | 'check'> {
  return {
    needsBudget: true,
    exitsWithRefusal: false,
    tellsDollars: (modelHasPrice) => modelHasPrice,
    unenforceable: (role) => beyondAcp(role),
    launch: async (run) => (await import('./launch.ts')).launchAcp(run, await load()),
  };
}

const oneOfServer = ({ name }: Entry): string | null =>
  /^mcp__.+__[^*]/.test(name)
    ? `is one tool of a server, and ACP does not tell those apart. Name the server, ${WAY_OUT}`
    : null;

export function acpRunner(command: string[]): Runner {
  return {
    ...speaksAcp(async () => (await import('./any-agent.ts')).anyAgent(command)),
    command,
    tellsDollars: () => false,
    variables: () => [],
    environment: ({ ownerEnv, passEnv }) => allowedEnvironment(ownerEnv, passEnv),
    unenforceable: (role) => beyondAcp(role, oneOfServer),
    check: async (installation) => (await import('../command/check.ts')).checkCommand(command, installation),
  };
}
