// engine/remote/: the hub's end of a job that runs on a worker.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { briefly } from '../../job/worker/line.ts';
import { Lost } from '../../job/worker/peer.ts';
import { listWorkers, PRESENT_FOR_MS, VERSION } from '../../job/worker/presence.ts';
import { type Address, connect, PREFIX } from '../../job/worker/redis.ts';
import { queueName, requestSchema, requestsKey, type Ticket, wantedKey } from '../../job/worker/tickets.ts';
import { startAwakeClock } from '../../os/awake-clock.ts';
import { messageOf } from '../../task/problem.ts';
import { serving, whyUnserved } from '../../team/workers.ts';

export interface Wanted extends Omit<Ticket, 'id'> {
  label: string;
  /** It goes before those that are not. */
  isUrgent: boolean;
  /** Which of the label's workers may have it. */
  choose(workers: string[]): string[];
  signal: AbortSignal;
}

/** Waits for as long as the label has a worker for it, however busy. Returns the first that asks for the job. */
export async function findWorker(
  address: Address,
  redis: Redis,
  { label, isUrgent, choose, signal, about, leaseMs }: Wanted,
): Promise<{ line: string; worker: string }> {
  const id = `t${randomBytes(12).toString('hex')}`;
  const [reader, clock, found] = [connect(address), startAwakeClock(), new AbortController()];
  const queue = new Queue<Ticket>(queueName(label), { connection: redis, prefix: PREFIX }).on('error', () => {});
  const options = { jobId: id, priority: isUrgent ? 1 : 2, removeOnComplete: true, removeOnFail: true };
  const unreachable = 'Redis cannot be reached';
  let [lastSeen, trouble] = [0, unreachable];

  async function offer(): Promise<{ line: string; worker: string }> {
    for (;;) {
      const workers = await listWorkers(redis);
      const chosen = choose(serving(label, workers, VERSION));
      const unserved =
        chosen.length > 0 ? null : (whyUnserved(label, workers, VERSION) ?? `each worker labelled ${label} is paused`);
      found.signal.throwIfAborted();
      trouble = unserved ?? unreachable;
      if (unserved === null) {
        lastSeen = clock.now();
        // Adding it again does nothing, unless Redis has lost it or a worker has let it go.
        await Promise.all([
          redis.set(wantedKey(id), chosen.join('\n'), 'PX', PRESENT_FOR_MS),
          queue.add('job', { id, about, leaseMs }, options),
        ]);
      }
      const [, request] = (await reader.blpop(requestsKey(id), 1)) ?? [];
      if (request !== undefined) return requestSchema.parse(JSON.parse(request));
    }
  }

  async function giveUp(): Promise<never> {
    while (clock.now() - lastSeen < PRESENT_FOR_MS && !signal.aborted) await sleep(100, null, { signal: found.signal });
    throw new Error(signal.aborted ? 'it was stopped' : trouble);
  }

  try {
    return await Promise.race([offer(), giveUp()]);
  } catch (error) {
    throw new Lost(messageOf(error));
  } finally {
    found.abort();
    clock.stop();
    reader.disconnect();
    await briefly(Promise.all([redis.del(wantedKey(id)), queue.close()]));
  }
}
