// One run of a project's checks, and the second run that a failure gets before anyone pays for it.
import { join } from 'node:path';
import type { Project } from '../../forge/project.ts';
import type { ChecksJob, Results } from '../../job/job.ts';
import { takeTurn } from '../../job/sandbox/slot.ts';
import { type Lock, tryLock } from '../../os/lock.ts';
import { checksAtOnce } from '../../schedule/merge-queue.ts';
import { RUN } from '../../store/files/layout.ts';
import { allowanceOf, authorOf } from '../session/job-parts.ts';
import { runJob } from '../session/run-job.ts';
import { recordFlaky } from './outcomes.ts';
import type { Pass } from './pass.ts';

export type Run = Results['checks'];
export type Failure = Extract<Run, { ok: false }>;
export type Steps = Partial<Pick<ChecksJob, 'setup' | 'hooks' | 'commands'>>;

const STOPPED: Failure = { ok: false, command: '', output: '', stopped: true };

/** With no sandbox, checks that run side by side share the machine's ports. */
export const PORT_TAKEN: RegExp = /EADDRINUSE|address already in use|port \S+ is (already )?in use/i;

/** A share of the machine for one run, or with `alone`, all of the project's. A run that waits to be alone goes next. */
export async function takeShares({ team, run }: Pass, { name }: Project, alone: boolean): Promise<Lock[]> {
  const folder = join(team.root, RUN, 'checks', encodeURIComponent(name));
  const shares = Array.from({ length: checksAtOnce(team.settings, name) }, (_, at) => String(at));
  const door = await takeTurn(folder, 'door', run.signal);
  const taken: Lock[] = [];
  for (const share of shares) {
    const isLast = share === shares.at(-1);
    const lock = alone || isLast ? await takeTurn(folder, share, run.signal) : tryLock(join(folder, `${share}.turn`));
    if (lock !== null) taken.push(lock);
    if (lock !== null && !alone) break;
  }
  door?.release();
  return taken;
}

export async function runOnce(
  pass: Pass,
  project: Project,
  commit: string,
  { setup = project.setup, hooks = null, commands = [] }: Steps,
  alone: boolean = false,
): Promise<Run> {
  const { run, team, task } = pass;
  const shares = await takeShares(pass, project, alone);
  try {
    if (run.signal.aborted) return STOPPED;
    const job = { task: task.id, project, author: authorOf(team, run.session.agent), ...allowanceOf(team) };
    return await runJob<'checks'>(run, team, { ...job, mode: 'checks', commit, setup, hooks, commands });
  } finally {
    for (const share of shares) share.release();
  }
}

/**
 * A failure counts only if it comes twice. `earlier` is one that a batch met on the same tree. If the other runs may
 * have caused the first, by holding a port or by slowing it down, the second has the machine to itself.
 */
export async function runUntilSure(
  pass: Pass,
  project: Project,
  attempt: (alone: boolean) => Promise<Run>,
  earlier: Failure | null = null,
): Promise<Run> {
  const began = performance.now();
  const first = earlier ?? (await attempt(false));
  if (first.ok || first.stopped) return first;
  const ranOut = performance.now() - began >= pass.team.settings.limits.check_time;
  const second = await attempt(ranOut || PORT_TAKEN.test(first.output));
  if (second.ok) await pass.locked((tx, task, now) => recordFlaky(tx, task, project, first, now));
  return second;
}
