// The steps of a checks job, in one checkout and within one time limit: setup, the hooks, the checks.
import { type ChecksJob, hookCommand, type Results } from './job.ts';
import type { Shell } from './project-commands.ts';
import { runHooks } from './run-hooks.ts';

/** If the hooks rewrite the commit, it ends there: the checks are for the commit that comes of that. */
export async function runCheckSteps(job: ChecksJob, shell: Shell, checkout: string): Promise<Results['checks']> {
  const setup = await shell.run(job.setup);
  if (!setup.ok) return setup;
  const hooks = job.hooks && (await runHooks({ ...shell, checkout }, job.commit, job.hooks));
  if (hooks?.kind === 'refused') return { ...hooks, ok: false, command: hookCommand(hooks.hook) };
  const checks = await shell.run(hooks?.patch ? [] : job.commands);
  if (!checks.ok) return checks;
  return { ok: true, output: [setup.output, checks.output].filter(Boolean).join('\n'), ...(hooks && { hooks }) };
}
