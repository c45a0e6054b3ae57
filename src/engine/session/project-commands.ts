import { type CommandsOptions, type CommandsResult, runCommands } from '../../forge/run-commands.ts';
import { allowedEnvironment } from '../../job/environment.ts';
import { callFolder } from '../../store/local/sessions.ts';
import type { Team } from '../../store/read/team.ts';
import type { Supervision } from './supervision.ts';

/** A project's setup and checks run the agent's code, so they get nothing from `.env` and no secret. */
export function projectEnvironment({ settings }: Team): Record<string, string> {
  return { ...allowedEnvironment(process.env, settings.env), CI: 'true' };
}

export function runProjectCommands(
  { session, signal }: Supervision,
  team: Team,
  what: Pick<CommandsOptions, 'cwd' | 'commands' | 'fence'> & { env?: Record<string, string> },
): Promise<CommandsResult> {
  const dir = callFolder(team.root, session.id);
  return runCommands({
    env: projectEnvironment(team),
    ...what,
    dir,
    timeoutMs: team.settings.limits.check_time,
    signal,
  });
}
