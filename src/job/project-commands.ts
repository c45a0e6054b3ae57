import { type CommandsResult, runCommands } from '../forge/run-commands.ts';
import { startAwakeClock } from '../os/awake-clock.ts';
import type { SandboxChoice } from '../team/values.ts';
import { boundsOf, type Site } from './bounds.ts';
import { allowedEnvironment } from './environment.ts';
import type { Allowance, Running } from './job.ts';
import { makeTempFolder, removeTempFolder } from './sandbox/folders.ts';
import { isSandboxed, openSandbox } from './sandbox/sandbox.ts';

/** Where a project's own commands run, within one time limit for them all. */
export interface Shell {
  /** The words to put before any other program that is run there, and its environment. */
  within: string[];
  env: Record<string, string>;
  run(commands: string[], cwd?: string): Promise<CommandsResult>;
}

/** It throws if the sandbox is required and does not work. */
export async function withShell<T>(
  { passEnv, timeoutMs, sandbox: choice }: Allowance & { sandbox: SandboxChoice },
  { machine, supervisor, variables }: Running,
  site: Site,
  use: (shell: Shell) => Promise<T>,
): Promise<T> {
  const { dir, ownerEnv } = machine;
  const place = { dir, ownerEnv, warn: (text: string): void => supervisor.onEvent({ type: 'warning', text }) };
  const bounds = isSandboxed(choice, place) ? await boundsOf(choice, machine, site) : null;
  const sandbox = bounds && (await openSandbox(bounds, { ...place, temp: makeTempFolder(dir) }));
  const clock = startAwakeClock();
  try {
    const allowed = { ...variables, ...allowedEnvironment(ownerEnv, passEnv), CI: 'true' };
    const [within, env] = sandbox ? [sandbox.enter(), sandbox.environment(allowed)] : [[], allowed];
    const run: Shell['run'] = async (commands, cwd = site.cwd) => {
      const result = await runCommands({
        commands,
        cwd,
        within,
        env,
        timeoutMs: timeoutMs - clock.now(),
        dir,
        signal: supervisor.signal,
      });
      if (result.ok || sandbox === null) return result;
      sandbox.refusals.readOutput(result.output);
      return { ...result, output: [result.output, ...sandbox.refusals.take()].join('\n') };
    };
    return await use({ within, env, run });
  } finally {
    clock.stop();
    sandbox?.close();
    await removeTempFolder(dir);
  }
}
