// The process that a worker starts for each job. It has no way to the hub but through the worker, so whether that is
// killed, frozen or cut off, the hub falls silent, and the agent is ended before the task can start elsewhere.
import { once } from 'node:events';
import { Refusal } from '../../task/problem.ts';
import { SECOND } from '../../task/time.ts';
import { clearJob, keepTranscript } from './folders.ts';
import { runMethod, STOP } from './methods.ts';
import { openParcels } from './parcels.ts';
import { openPeer } from './peer.ts';
import { runOrder } from './run-order.ts';

/** The rest of the hub's lease is for the agent to end in, which takes five seconds if it ignores signals. */
const patienceIn = (leaseMs: number): number => Math.min(0.6 * leaseMs, leaseMs - 7 * SECOND);

export async function runAttempt(dir: string, id: string, leaseMs: number): Promise<void> {
  if (!process.send) throw new Refusal('A worker starts this itself', ['To start one: crewtab worker']);
  const peer = openPeer((text) => process.connected && process.send?.(text, undefined, {}, () => {}), {
    ms: patienceIn(leaseMs),
    // It counts the time asleep too, as the hub does.
    now: Date.now,
    reason: 'it heard nothing from the hub',
  });
  const stop = new AbortController();
  const attempt = { dir, id, peer, parcels: openParcels(peer), signal: AbortSignal.any([stop.signal, peer.over]) };
  peer.answer(runMethod(), (order) => runOrder(attempt, order).finally(() => keepTranscript(dir, id, order.session)));
  peer.answer(STOP, () => {
    stop.abort();
    return null;
  });
  const ended = once(peer.over, 'abort');
  process.on('message', (text) => peer.hear(String(text)));
  for (const cause of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(cause, () => peer.close('it was ended'));
  await ended;
  await peer.close('it has finished');
  await clearJob(dir, id);
  if (process.connected) process.disconnect();
}
