// The steps of a checks job, in one checkout and within one time limit: setup, the hooks, the checks.
import type { CommandsResult } from '../forge/run-commands.ts';
import { startAwakeClock } from '../os/awake-clock.ts';
import { allowedEnvironment } from './environment.ts';
import { type ChecksJob, hookCommand, type Results, type Surroundings } from './job.ts';
import { runProjectCommands } from './project-commands.ts';
import { runHooks } from './run-hooks.ts';

/** If the hooks rewrite the commit, it ends there: the checks are for the commit that comes of that. */
export async function runCheckSteps(
  job: ChecksJob,
  around: Surroundings,
  { cwd, checkout, fence }: { cwd: string; checkout: string; fence: string[] },
): Promise<Results['checks']> {
  const from = around.machine.shellEnv;
  const clock = startAwakeClock();
  const run = (commands: string[], folder: string): Promise<CommandsResult> =>
    runProjectCommands({ ...job, commands, timeoutMs: job.timeoutMs - clock.now() }, around, {
      cwd: folder,
      fence,
      from,
    });
  try {
    const setup = await run(job.setup, cwd);
    if (!setup.ok) return setup;
    const stage = { checkout, fence, run, env: allowedEnvironment(from, job.passEnv) };
    const hooks = job.hooks && (await runHooks(stage, job.commit, job.hooks));
    if (hooks?.kind === 'refused') return { ...hooks, ok: false, command: hookCommand(hooks.hook) };
    const checks = await run(hooks?.patch ? [] : job.commands, cwd);
    if (!checks.ok) return checks;
    return { ok: true, output: [setup.output, checks.output].filter(Boolean).join('\n'), ...(hooks && { hooks }) };
  } finally {
    clock.stop();
  }
}
