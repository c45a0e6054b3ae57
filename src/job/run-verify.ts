import type { CommandsResult } from '../forge/run-commands.ts';
import type { Site } from './bounds.ts';
import { withCommit, withOutputCopy } from './checkout/throwaway.ts';
import type { Results, Running, VerifyJob } from './job.ts';
import { withShell } from './project-commands.ts';
import { takeTurn } from './sandbox/slot.ts';
import { copySetup } from './shared-setup/copy-setup.ts';

/** Each command has the whole time limit, so one that hangs says nothing of the next. */
async function runEach(job: VerifyJob, around: Running, site: Site): Promise<Results['verify']> {
  const run = (commands: string[]): Promise<CommandsResult> =>
    withShell({ ...job, ...job.author }, around, site, (shell) => shell.run(commands));
  const left = await copySetup({ ...job, ...job.author }, around, site, site.project?.setup ?? []);
  const setup: CommandsResult = left.length > 0 ? await run(left) : { ok: true, output: '' };
  const each: CommandsResult[] = [];
  for (const command of setup.ok ? job.commands : []) each.push(await run([command]));
  return { setup, each };
}

export async function runVerify(job: VerifyJob, around: Running): Promise<Results['verify']> {
  const { machine, supervisor } = around;
  const { code, task } = job;
  const name = `${task}-checks`;
  if (code === null)
    return withOutputCopy(machine, task, name, (copy) => runEach(job, around, { ...copy, project: null }));
  const { project } = code;
  const takesTurns = project.ports.length > 0 && !project.parallel_checks;
  const turn = takesTurns ? await takeTurn(machine.locks, project.name, supervisor.signal) : null;
  return withCommit(machine, code, name, (copy) => runEach(job, around, { ...copy, project })).finally(turn?.release);
}
