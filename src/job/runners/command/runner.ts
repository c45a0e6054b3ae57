import type { Role } from '../../../team/role.ts';
import { allowedEnvironment } from '../../environment.ts';
import type { Runner } from '../runner.ts';

function beyondCommand(role: Role): string[] {
  const declared = {
    tools: role.tools !== undefined,
    disallowedTools: role.disallowedTools.length > 0,
    maxTurns: role.maxTurns !== undefined,
    tool_budget: role.tool_budget !== undefined,
  };
  const wayOut = 'or use the claude-code runner.';
  return Object.entries(declared)
    .filter(([, isDeclared]) => isDeclared)
    .map(([key]) => `The command runner cannot enforce ${key}. Remove ${key} from the role, ${wayOut}`);
}

export function commandRunner(command: string[]): Runner {
  return {
    command,
    needsBudget: false,
    exitsWithRefusal: true,
    tellsDollars: () => false,
    variables: () => [],
    environment: ({ ownerEnv, passEnv }) => allowedEnvironment(ownerEnv, passEnv),
    unenforceable: beyondCommand,
    check: async (installation) => (await import('./check.ts')).checkCommand(command, installation),
    launch: async (run) => (await import('./launch.ts')).launchCommand(run, command),
  };
}
