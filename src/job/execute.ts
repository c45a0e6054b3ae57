// Every job takes the same steps, or some of them: checkout, setup, sandbox, runner, and saving the work.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkProject, openRepository } from '../forge/project.ts';
import type { CommandsResult } from '../forge/run-commands.ts';
import { endMarked } from '../os/end-processes.ts';
import { Refusal } from '../task/problem.ts';
import type { AgentResult } from './agent-call.ts';
import { layOutAttachments } from './attachments.ts';
import { boundsOf, type Site } from './bounds.ts';
import { saveCheckout, saveSoFar } from './checkout/save.ts';
import { withCommit, withOutputCopy } from './checkout/throwaway.ts';
import type {
  ChecksJob,
  Job,
  PlanJob,
  PublishJob,
  Results,
  ReviewJob,
  Running,
  Surroundings,
  TriageJob,
  WorkJob,
} from './job.ts';
import { keepSaving } from './keep-saving.ts';
import { withOthers } from './other-projects.ts';
import { withShell } from './project-commands.ts';
import { runCheckSteps } from './run-checks.ts';
import { runVerify } from './run-verify.ts';
import { workMark } from './runners/session-environment.ts';
import { takeSlot, takeTurn } from './sandbox/slot.ts';
import { setUpForReview } from './set-up.ts';
import { copySetup } from './shared-setup/copy-setup.ts';
import { openWorkplace, type Workplace } from './workplace.ts';

async function callAgent(
  job: WorkJob | ReviewJob | PlanJob | TriageJob,
  { machine, supervisor, variables }: Running,
  { findings, tree, ...site }: Site & Partial<Workplace>,
): Promise<AgentResult> {
  const { cwd, checkout, project } = site;
  const { root, dir, ownerEnv, protect } = machine;
  const { runAgent } = await import('./run-agent.ts');
  const write = [...protect.write, ...(project ? [project.path] : [])].filter(
    (path) => !`${cwd}/`.startsWith(`${path}/`),
  );
  const bounds = await boundsOf(job.agent.sandbox, machine, site);
  const { withGuide } = await import('./guide/guide.ts');
  const warn = (text: string): void => supervisor.onEvent({ type: 'warning', text });
  const guided = job.mode === 'triage' ? job.agent : await withGuide({ ...job.agent, root, dir }, project, warn);
  const attached = layOutAttachments(dir, job.mode === 'triage' ? [] : job.attachments);
  bounds.read.push(...attached.folders);
  supervisor.onEvent({ type: 'starting', tree: tree ?? '' });
  // A session that is not known to have started counts as free.
  await supervisor.caughtUp?.();
  const result = await runAgent(
    {
      ...job.agent,
      ...guided,
      ...{ root, dir, ownerEnv, cwd, checkout, variables, bounds },
      ...(job.mode === 'triage'
        ? { task: null, reports: null }
        : { task: job.task, reports: supervisor.openReports() }),
      mode: job.mode,
      prompt: [guided.prompt, ...attached.findings, ...(findings ?? [])].join('\n'),
      protect: { ...protect, write },
    },
    supervisor,
  ).finally(attached.remove);
  supervisor.onEvent({ type: 'ended', result });
  return result;
}

async function work(job: WorkJob, around: Running): Promise<Results['work']> {
  const { machine } = around;
  // With its supervisor killed and the local state deleted, nothing else knows of an earlier agent.
  if (job.resumed && !(await endMarked(...workMark(machine.root, job.task)))) {
    throw new Refusal('An earlier session on this task has a process that will not end');
  }
  const place = await openWorkplace(job, around);
  if ('kind' in place) return place;
  const { project, saving } = job;
  const reading = { projects: job.others ?? [], name: `${job.task}-reading`, isWritable: false };
  const save = async (): Promise<unknown> => project && place.checkout && saveSoFar(project, place.checkout, saving);
  const result = await withOthers(machine, reading, ({ copies, findings }) => {
    const site = { ...place, project, others: copies, findings: [...place.findings, ...findings] };
    return keepSaving(around.supervisor, save, (supervisor) => callAgent(job, { ...around, supervisor }, site));
  });
  if (project === null || place.checkout === undefined) return { ...result, kind: 'ran', saved: null };
  // After a failure the files stay where they are, for whoever closes the session to save.
  return { ...result, kind: 'ran', saved: await saveCheckout(project, place.checkout, saving).catch(() => null) };
}

/** The reviewer gets a throwaway copy of exactly what was checked, so it cannot change the work. */
function review(job: ReviewJob, around: Running): Promise<AgentResult> {
  const { machine } = around;
  const { code, task } = job;
  const name = `${task}-review`;
  if (code === null)
    return withOutputCopy(machine, task, name, (copy) => callAgent(job, around, { ...copy, project: null }));
  return withCommit(machine, code, name, async (copy) => {
    const site = { ...copy, project: code.project };
    return callAgent(job, around, { ...site, findings: await setUpForReview(job, around, site) });
  });
}

/** A planner gets throwaway copies too, so nothing is delivered from a planning session. */
async function plan(job: PlanJob, around: Running): Promise<Results['plan']> {
  const { machine } = around;
  const { project, task } = job;
  const name = `${task}-plan`;
  const fault = project && (await checkProject(project));
  if (fault !== null) return { kind: 'unprepared', ofProject: true, reason: fault, output: '' };
  const planIn = (site: Site): Promise<AgentResult> =>
    withOthers(machine, { projects: job.others, name, isWritable: true }, async ({ copies, findings }) => {
      for (const copy of [site, ...copies]) findings.push(...(await setUpForReview(job, around, copy)));
      return callAgent(job, around, { ...site, others: copies, findings });
    });
  const result = await (project === null
    ? withOutputCopy(machine, task, name, (copy) => planIn({ ...copy, project }))
    : withCommit(machine, { project, commit: (await openRepository(project)).tip }, name, (copy) =>
        planIn({ ...copy, project }),
      ));
  return { ...result, kind: 'ran' };
}

/** What is behind a project's ports is shared, and most test suites take their database for their own. */
async function checks(job: ChecksJob, around: Running): Promise<Results['checks']> {
  const { machine, supervisor } = around;
  const { project } = job;
  const takesTurns = project.ports.length > 0 && !project.parallel_checks;
  const turn = takesTurns ? await takeTurn(machine.locks, project.name, supervisor.signal) : null;
  return withCommit(machine, job, `${job.task}-checks`, async (copy) => {
    const [allowance, site] = [
      { ...job, ...job.author },
      { ...copy, project },
    ];
    const setup = await copySetup(allowance, around, site, job.setup);
    return withShell(allowance, around, site, (shell) => runCheckSteps({ ...job, setup }, shell, copy.checkout));
  }).finally(turn?.release);
}

/** It runs reviewed code, so it has no sandbox, and may be given secrets. */
function publish(job: PublishJob, around: Running): Promise<CommandsResult> {
  const { machine } = around;
  return withCommit(machine, job, 'publish', (copy) =>
    withShell({ ...job, sandbox: 'off' }, around, { ...copy, project: job.project }, (shell) =>
      shell.run(job.commands),
    ),
  );
}

function triage(job: TriageJob, around: Running): Promise<AgentResult> {
  const cwd = join(around.machine.dir, 'triage');
  mkdirSync(cwd, { recursive: true });
  return callAgent(job, around, { cwd, project: null });
}

export type JobOf<Mode extends Job['mode']> = { [Each in Job['mode']]: Extract<Job, { mode: Each }> }[Mode];

const MODES: { [Mode in Job['mode']]: (job: JobOf<Mode>, around: Running) => Promise<Results[Mode]> } = {
  work,
  review,
  plan,
  triage,
  checks,
  verify: runVerify,
  publish,
};

/** An agent's or a command's failure is a result. It throws if it cannot get as far as running them. */
export async function execute<Mode extends Job['mode']>(
  job: JobOf<Mode> & { mode: Mode },
  around: Surroundings,
): Promise<Results[Mode]> {
  const mode: Mode = job.mode;
  const { variables, release } = await takeSlot(around.machine.locks);
  return MODES[mode](job, { ...around, variables }).finally(release);
}
