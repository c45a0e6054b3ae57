// One job on a worker: the hub's code and files come in, `execute` runs as it would there, and the work goes back.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { openRepository, type Project } from '../../forge/project.ts';
import { deleteBranch } from '../../forge/task-branch.ts';
import { messageOf } from '../../task/problem.ts';
import { removeCheckout, removeUnsaved } from '../checkout/remove.ts';
import { execute } from '../execute.ts';
import type { Job, Machine, Results, Supervisor, Surroundings, WorkJob } from '../job.ts';
import { takeTurn } from '../sandbox/slot.ts';
import { takeFiles } from './carry-files.ts';
import { type Deliver, deliverer } from './deliver.ts';
import { callFolder, checkoutsFolder, copiesFolder, jobFolder, mirrorFolder, transcriptsFolder } from './folders.ts';
import { projectsOf, withPaths } from './job-projects.ts';
import { CAUGHT_UP, EVENT, type Order, type Outcome, REMINDER, UNREAD } from './methods.ts';
import { type Hub, linkCopies, updateMirror } from './mirror.ts';
import { ownSecrets, variablesIn } from './own-secrets.ts';
import { relayReports } from './relay-reports.ts';

export interface Attempt extends Hub {
  /** The worker's folder, and this attempt's name in it. */
  dir: string;
  id: string;
  signal: AbortSignal;
}

function workerMachine({ dir, id }: Attempt, { team, visible }: Order): Machine {
  const root = join(jobFolder(dir, id), 'team');
  const workspace = join(root, 'workspace');
  const own = [join(dir, '.env'), transcriptsFolder(dir)];
  for (const folder of [workspace, callFolder(dir, id)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    root,
    dir: callFolder(dir, id),
    ownerEnv: { ...variablesIn(join(dir, '.env')), ...process.env, CREWTAB_REDIS_URL: undefined },
    protect: { write: [root, ...own, copiesFolder(dir, '')], read: own },
    visible: [workspace, ...visible.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, homedir())))],
    hidden: [dir, root, ...own],
    locks: join(dir, 'locks'),
    checkoutFolder: (project, name) => join(checkoutsFolder(dir, team, project), name),
    outputFolder: (task) => join(jobFolder(dir, id), 'output', task),
  };
}

/** The hub's branch is the truth, so nothing that an earlier attempt left here may join the work. */
async function forgetTask(job: WorkJob, project: Project, machine: Machine): Promise<void> {
  await removeCheckout(machine.checkoutFolder(project.name, job.task));
  const repository = await openRepository(project).catch(() => null);
  if (repository)
    await deleteBranch(repository, job.saving.branch.name, { change: null, at: null, checkedOutIn: null });
}

/** Returns the job as this machine must run it. */
async function moveIn(attempt: Attempt, order: Order, machine: Machine): Promise<Order['job']> {
  const { dir, parcels, peer } = attempt;
  const { job, team } = order;
  const { own, others } = projectsOf(job);
  const mirrorOf = ({ name }: Project): string => mirrorFolder(dir, team, name);
  const paths = new Map<string, string>();
  for (const project of [...(own ? [own] : []), ...others]) {
    const turn = await takeTurn(machine.locks, `${team}/${project.name}/mirror`, peer.over);
    try {
      peer.over.throwIfAborted();
      if (job.mode === 'work' && project === own) await forgetTask(job, { ...own, path: mirrorOf(own) }, machine);
      const path = await updateMirror(
        attempt,
        project,
        mirrorOf(project),
        machine.checkoutFolder(project.name, job.task),
      );
      paths.set(project.name, path);
      linkCopies(project, path, copiesFolder(dir, project.name));
    } catch (error) {
      // The agent is told of another project that cannot be shown.
      if (project === own) throw error;
    } finally {
      turn?.release();
    }
  }
  await takeFiles(parcels, machine.root, order.teamFiles);
  await takeFiles(parcels, machine.outputFolder(job.task), order.output);
  const moved = withPaths(job, (project) => paths.get(project.name) ?? mirrorOf(project));
  if (!('agent' in moved)) return moved;
  const here = (text: string): string =>
    text.replaceAll(`${order.root}/workspace/`, () => `${machine.root}/workspace/`);
  return { ...moved, agent: { ...moved.agent, system: here(moved.agent.system), prompt: here(moved.agent.prompt) } };
}

async function work(job: WorkJob, around: Surroundings, deliver: Deliver, over: AbortSignal): Promise<Results['work']> {
  const { machine, supervisor } = around;
  try {
    const result = await execute<'work'>(job, { machine, supervisor: { ...supervisor, deliver } });
    const isStranded = result.kind === 'ran' && !(await deliver(result.saved)) && !over.aborted;
    if (isStranded && job.project) await removeUnsaved(machine.checkoutFolder(job.project.name, job.task));
    return result;
  } finally {
    if (job.project) await forgetTask(job, job.project, machine).catch(() => {});
  }
}

export async function runOrder(attempt: Attempt, order: Order): Promise<Outcome<Job['mode']>> {
  const { peer, dir, signal } = attempt;
  const machine = workerMachine(attempt, order);
  const { own, others } = projectsOf(order.job);
  const secrets = ownSecrets(dir, [...(own ? [own] : []), ...others]);
  // An attempt whose supervisor died may still be ending here.
  const turn = await takeTurn(machine.locks, `${order.team}/${order.job.task}`, peer.over);
  try {
    peer.over.throwIfAborted();
    const job = await moveIn(attempt, order, machine).catch(messageOf);
    if (typeof job === 'string') return { unfit: secrets.hideIn(job) };
    const supervisor: Supervisor = {
      signal,
      onEvent: (event) => peer.tell(EVENT, secrets.hideIn(event)),
      caughtUp: async () => void (await peer.ask(CAUGHT_UP, null)),
      openReports: () => relayReports(peer, secrets),
      takeUnread: () => peer.ask(UNREAD, null).catch(() => null),
      reminder: () => peer.ask(REMINDER, null).catch(() => null),
    };
    const around = { machine, supervisor };
    const result = await (job.mode === 'work'
      ? work(job, around, deliverer(attempt, job, machine, secrets), peer.over)
      : execute<Job['mode']>(job, around));
    return { result: secrets.hideIn(result) };
  } catch (error) {
    throw new Error(secrets.hideIn(messageOf(error)));
  } finally {
    turn?.release();
  }
}
