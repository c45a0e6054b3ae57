// Every job takes the same steps, or some of them: checkout, setup, sandbox, runner, and saving the work.
import type { CommandsResult } from '../forge/run-commands.ts';
import { endMarked } from '../os/end-processes.ts';
import { Refusal } from '../task/problem.ts';
import type { AgentResult } from './agent-call.ts';
import { saveCheckout } from './checkout/save.ts';
import { withCommit, withOutputCopy } from './checkout/throwaway.ts';
import { fenceFor } from './fence.ts';
import type { ChecksJob, Job, PublishJob, Results, ReviewJob, Surroundings, TriageJob, WorkJob } from './job.ts';
import { runProjectCommands } from './project-commands.ts';
import { runCheckSteps } from './run-checks.ts';
import { workMark } from './runners/session-environment.ts';
import { openWorkplace, type Workplace } from './workplace.ts';

async function callAgent(
  job: WorkJob | ReviewJob | TriageJob,
  { machine, supervisor }: Surroundings,
  { cwd, checkout, findings, tree, readOnly }: Pick<Workplace, 'cwd'> & Partial<Workplace> & { readOnly?: string },
): Promise<AgentResult> {
  const { root, dir, ownerEnv, protect } = machine;
  const { runAgent } = await import('./run-agent.ts');
  const write = [...protect.write, ...(readOnly ? [readOnly] : [])].filter((path) => !`${cwd}/`.startsWith(`${path}/`));
  supervisor.onEvent({ type: 'starting', tree: tree ?? '' });
  const result = await runAgent(
    {
      ...job.agent,
      ...{ root, dir, ownerEnv, cwd, checkout },
      ...(job.mode === 'triage'
        ? { task: null, crewtab: null }
        : { task: job.task, crewtab: supervisor.openReports() }),
      mode: job.mode,
      prompt: [job.agent.prompt, ...(findings ?? [])].join('\n'),
      protect: { ...protect, write },
    },
    supervisor,
  );
  supervisor.onEvent({ type: 'ended', result });
  return result;
}

async function work(job: WorkJob, around: Surroundings): Promise<Results['work']> {
  const { machine } = around;
  // With its supervisor killed and the local state deleted, nothing else knows of an earlier agent.
  if (job.resumed && !(await endMarked(...workMark(machine.root, job.task)))) {
    throw new Refusal('An earlier session on this task has a process that will not end');
  }
  const place = await openWorkplace(job, around);
  if ('kind' in place) return place;
  const { project, saving } = job;
  const result = await callAgent(job, around, { ...place, readOnly: project?.path });
  if (project === null || place.checkout === undefined) return { ...result, kind: 'ran', saved: null };
  // After a failure the files stay where they are, for whoever closes the session to save.
  return { ...result, kind: 'ran', saved: await saveCheckout(project, place.checkout, saving).catch(() => null) };
}

/** The reviewer gets a throwaway copy of exactly what was checked, so it cannot change the work. */
function review(job: ReviewJob, around: Surroundings): Promise<AgentResult> {
  const { machine } = around;
  const { code, task } = job;
  const name = `${task}-review`;
  if (code === null) return withOutputCopy(machine, task, name, (copy) => callAgent(job, around, copy));
  return withCommit(machine, code, name, (copy) => callAgent(job, around, { ...copy, readOnly: code.project.path }));
}

function checks(job: ChecksJob, around: Surroundings): Promise<Results['checks']> {
  const { machine } = around;
  return withCommit(machine, job, `${job.task}-checks`, async ({ cwd, checkout }) => {
    const fence = await fenceFor(job.author, machine, job.project, checkout);
    return runCheckSteps(job, around, { cwd, checkout, fence });
  });
}

/** It runs reviewed code, so it has no fence, and may be given secrets. */
function publish(job: PublishJob, around: Surroundings): Promise<CommandsResult> {
  const { machine } = around;
  return withCommit(machine, job, 'publish', ({ cwd }) =>
    runProjectCommands(job, around, { cwd, fence: [], from: machine.ownerEnv }),
  );
}

function triage(job: TriageJob, around: Surroundings): Promise<AgentResult> {
  return callAgent(job, around, { cwd: around.machine.dir });
}

export type JobOf<Mode extends Job['mode']> = { [Each in Job['mode']]: Extract<Job, { mode: Each }> }[Mode];

const MODES: { [Mode in Job['mode']]: (job: JobOf<Mode>, around: Surroundings) => Promise<Results[Mode]> } = {
  work,
  review,
  triage,
  checks,
  publish,
};

/** An agent's or a command's failure is a result. It throws if it cannot get as far as running them. */
export function execute<Mode extends Job['mode']>(
  job: JobOf<Mode> & { mode: Mode },
  around: Surroundings,
): Promise<Results[Mode]> {
  const mode: Mode = job.mode;
  return MODES[mode](job, around);
}
