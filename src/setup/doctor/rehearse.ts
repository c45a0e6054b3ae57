// Takes a project's branch through what a task will meet, in cron's environment. Nothing in the project moves.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hookFault, seal, type Wording, wordingOf } from '../../engine/gate/customs.ts';
import { allowanceOf, authorOf } from '../../engine/session/job-parts.ts';
import { teamMachine } from '../../engine/session/machine.ts';
import { findHooks } from '../../forge/find-hooks.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import type { ChecksJob, Results } from '../../job/job.ts';
import { surveySecrets } from '../../store/read/team.ts';
import { oneLine, tailOf } from '../../task/notices.ts';
import { messageOf } from '../../task/problem.ts';
import { type Finding, fault, fromMessage, ok, type Patient } from './finding.ts';

const SAMPLE = { id: 'TASK-1', title: 'Add a sample', summary: 'It shows what a commit will look like.' };

async function runAsCron({ team, cronEnv }: Patient, job: ChecksJob): Promise<Results['checks']> {
  const { execute } = await import('../../job/execute.ts');
  const dir = await mkdtemp(join(tmpdir(), 'crewtab-doctor-'));
  const machine = { ...teamMachine(team, job.task), dir, ownerEnv: cronEnv };
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  process.once('SIGINT', interrupt);
  try {
    const supervisor = {
      signal: interrupted.signal,
      onEvent: (): void => {},
      takeUnread: async (): Promise<null> => null,
      openReports: (): never => {
        throw new Error('The checks have no agent');
      },
    };
    return await execute<'checks'>(job, { machine, supervisor });
  } finally {
    process.off('SIGINT', interrupt);
    await rm(dir, { recursive: true, force: true });
    // The commands have been ended, so now the interruption can take its course.
    if (interrupted.signal.aborted) process.kill(process.pid, 'SIGINT');
  }
}

async function tryCommands(patient: Patient, project: Project, wording: Wording): Promise<Finding[]> {
  const { team } = patient;
  const { name, setup, checks } = project;
  const repository = await openRepository(project);
  const { tip } = repository;
  const found = await findHooks(repository, tip, tip, setup);
  const hooks = found && { ...found, ...wording, base: tip, branch: `crewtab/${SAMPLE.id}` };
  const author = authorOf(team, wording.author.name);
  const job: ChecksJob = {
    mode: 'checks',
    task: `doctor-${process.pid}`,
    project,
    commit: tip,
    setup,
    hooks,
    commands: checks,
    author,
    ...allowanceOf(team),
  };
  const findings: Finding[] = [];
  let result = await runAsCron(patient, job);
  if (hooks && (result.ok || result.hook)) {
    const accepted = ok(`${name}: its hooks accept "${wording.message.split('\n')[0]}"`);
    findings.push(
      !result.ok && result.hook ? fromMessage(hookFault(project, result.hook, result.output).message) : accepted,
    );
    // The checks have not run yet.
    if (!result.ok || result.hooks?.patch) result = await runAsCron(patient, { ...job, hooks: null });
  }
  if (result.ok)
    return [
      ...findings,
      ok(`${name}: a fresh checkout works${[...setup, ...checks].map((command) => `; ${command}`).join('')}`),
    ];
  const kind = setup.includes(result.command) ? 'setup' : 'check';
  return [
    ...findings,
    fault(
      `${name}: the ${kind} "${result.command}" fails in a fresh checkout: ${oneLine(tailOf(result.output, 500), 500)}`,
      `If it passes in your own checkout, it lacks an ignored file (projects.${name}.copy), a setup command, something that the sandbox keeps from it (ports, network, visible), or something of your shell that cron does not have.`,
    ),
  ];
}

export async function rehearse(patient: Patient, project: Project): Promise<Finding[]> {
  const { team, cronEnv } = patient;
  await surveySecrets(team);
  const wording = await wordingOf(team, project, { ...SAMPLE, agent: team.settings.manager });
  const { tip } = await openRepository(project);
  const signature = await seal(team, project, { ...wording, tree: `${tip}^{tree}`, parents: [tip] }, cronEnv).then(
    ({ signed }) => (signed ? [ok(`${project.name}: commits are signed`)] : []),
    (error: unknown) => [fromMessage(messageOf(error))],
  );
  return [...(await tryCommands(patient, project, wording)), ...signature];
}
