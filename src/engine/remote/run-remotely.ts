import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Redis } from 'ioredis';
import type { Job, Results, Supervisor } from '../../job/job.ts';
import { outputFiles } from '../../job/output-folder.ts';
import { offerFiles } from '../../job/worker/carry-files.ts';
import { projectsOf } from '../../job/worker/job-projects.ts';
import { openLine } from '../../job/worker/line.ts';
import { DELIVER, type Order, runMethod, STOP } from '../../job/worker/methods.ts';
import { openParcels } from '../../job/worker/parcels.ts';
import { Lost, openPeer, type Peer, Unfit } from '../../job/worker/peer.ts';
import { type Address, connect, readAddress } from '../../job/worker/redis.ts';
import { startAwakeClock } from '../../os/awake-clock.ts';
import { activePauses } from '../../schedule/pauses.ts';
import { Draft } from '../../store/files/draft.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { writeSessionNote } from '../../store/local/sessions.ts';
import { failedOn, workerOf, writeDelivered } from '../../store/local/worker-notes.ts';
import { ownerEnvironment, type Team } from '../../store/read/team.ts';
import { surveyWorkers } from '../../store/read/workers.ts';
import { PAUSES, readRecords } from '../../store/records/records.ts';
import { messageOf } from '../../task/problem.ts';
import { SECOND } from '../../task/time.ts';
import { chooseWorkers } from './choose-workers.ts';
import { findWorker } from './find-worker.ts';
import { lendSupervisor } from './lend-supervisor.ts';
import { openReceiver } from './receive-work.ts';
import { serveCode } from './send-code.ts';
import { teamFilesFor } from './team-files.ts';

const [SHORTEST_LEASE_MS, LONGEST_LEASE_MS]: [number, number] = [13 * SECOND, 50 * SECOND];

export interface Remote {
  team: Team;
  session: string;
  label: string;
  job: Order['job'];
  supervisor: Supervisor;
  log(text: string): void;
}

/** Makes ready all that the worker will ask for. */
async function orderFor(peer: Peer, { team, session, job, supervisor }: Remote): Promise<Order> {
  const { root, settings } = team;
  const parcels = openParcels(peer);
  const { own, commits, others } = projectsOf(job);
  const refs: Record<string, string> = {};
  if (job.mode === 'work') {
    const { given, receive } = await openReceiver(root, session, job);
    if (given !== null) refs[`refs/heads/${job.saving.branch.name}`] = given;
    peer.answer(DELIVER, async (delivery) => {
      if (delivery.kind === 'failed')
        supervisor.onEvent({ type: 'warning', text: `The work did not reach the hub: ${delivery.reason}` });
      await receive(parcels, delivery);
      return null;
    });
  }
  serveCode(root, peer, parcels, [
    ...(own ? [{ project: own, commits: [...commits, ...Object.values(refs)], refs }] : []),
    ...others.map((project) => ({ project, commits: [], refs: {} })),
  ]);
  const output = join(root, outputFolder(job.task));
  return {
    ...{ job, session, root, visible: settings.visible },
    team: createHash('sha1').update(`${hostname()}\0${root}`).digest('hex'),
    teamFiles: offerFiles(parcels, root, await teamFilesFor(root, job)),
    output: own ? [] : offerFiles(parcels, output, outputFiles(output)),
  };
}

async function runThrough<Mode extends Job['mode']>(
  address: Address,
  redis: Redis,
  remote: Remote,
): Promise<Results[Mode]> {
  const { team, session, label, job, supervisor, log } = remote;
  const { signal } = supervisor;
  const leaseMs = Math.max(SHORTEST_LEASE_MS, Math.min(LONGEST_LEASE_MS, team.settings.limits.stall_time));
  log(`Waiting for a worker labelled ${label}`);
  const wanted = { label, signal, leaseMs, about: `${job.task} (${job.mode})`, isUrgent: !('agent' in job) };
  const [active, failed] = [
    activePauses(readRecords(new Draft(team.root), PAUSES), Date.now()),
    failedOn(team.root, session),
  ];
  const choose = (workers: string[]): string[] => chooseWorkers(job, workers, active, failed);
  const { line: id, worker } = await findWorker(address, redis, { ...wanted, choose });
  log(`On the worker ${worker}`);

  const [line, clock] = [openLine(address, redis, id, 'hub'), startAwakeClock()];
  const peer = openPeer(line.send, {
    ms: leaseMs,
    now: clock.now,
    reason: `nothing was heard of it for ${leaseMs / SECOND} s`,
  });
  const settle = lendSupervisor(peer, supervisor);
  const stop = (): void => peer.tell(STOP, null);
  line.listen(peer.hear, peer.close);
  signal.addEventListener('abort', stop);
  try {
    if (signal.aborted) stop();
    const order = await orderFor(peer, remote).catch(messageOf);
    if (typeof order === 'string') throw new Unfit(order);
    writeSessionNote(team.root, session, 'worker', worker);
    const outcome = await peer.ask(runMethod<Mode>(), order);
    if ('unfit' in outcome) throw new Unfit(`On the worker ${worker}: ${outcome.unfit}`);
    return outcome.result;
  } catch (error) {
    throw error instanceof Lost ? new Lost(`the worker ${worker}: ${error.message}`) : error;
  } finally {
    signal.removeEventListener('abort', stop);
    await Promise.all([peer.close('the hub has ended the job'), settle()]);
    await line.close();
    clock.stop();
    if (job.mode === 'work' && job.project === null) writeDelivered(team.root, job.task, null);
  }
}

/** Notes where the session's checks have just failed. True if they had not failed there before. */
function noteFailure({ team: { root }, session }: Remote): boolean {
  const [worker, earlier] = [workerOf(root, session), failedOn(root, session)];
  if (worker === null) return false;
  writeSessionNote(root, session, 'failed-on', [...earlier, worker]);
  return !earlier.includes(worker);
}

/** Checks that one worker cannot run go to the next. An agent's job is never sent twice. */
async function runOnAny<Mode extends Job['mode']>(
  address: Address,
  redis: Redis,
  remote: Remote,
): Promise<Results[Mode]> {
  try {
    const result = await runThrough<Mode>(address, redis, remote);
    if ('ok' in result && !result.ok) noteFailure(remote);
    return result;
  } catch (error) {
    if ('agent' in remote.job || error instanceof Lost || !noteFailure(remote)) throw error;
    return runOnAny<Mode>(address, redis, remote);
  }
}

/** As `execute`, on a worker. It throws `Lost` if there is none, or if that goes before the job has ended. */
export async function runRemotely<Mode extends Job['mode']>(remote: Remote): Promise<Results[Mode]> {
  let redis: Redis | undefined;
  try {
    const address = readAddress(ownerEnvironment(remote.team.root));
    redis = connect(address);
    return await runOnAny<Mode>(address, redis, remote);
  } catch (error) {
    if (redis !== undefined && !(error instanceof Lost)) throw error;
    // So that the next session is not claimed for a label that has no worker.
    await surveyWorkers(remote.team);
    throw new Lost(messageOf(error));
  } finally {
    redis?.disconnect();
  }
}
