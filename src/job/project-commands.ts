import { type CommandsResult, runCommands } from '../forge/run-commands.ts';
import { allowedEnvironment } from './environment.ts';
import type { Allowance, Machine, Surroundings } from './job.ts';

/** `from` is the environment in which the allowed variables are looked up. */
export function runProjectCommands(
  { commands, passEnv, timeoutMs }: Allowance & { commands: string[] },
  { machine, supervisor }: Surroundings,
  { cwd, fence, from }: { cwd: string; fence: string[]; from: Machine['shellEnv'] },
): Promise<CommandsResult> {
  const env = { ...allowedEnvironment(from, passEnv), CI: 'true' };
  return runCommands({ commands, cwd, fence, env, timeoutMs, dir: machine.dir, signal: supervisor.signal });
}
