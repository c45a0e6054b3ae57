// `crewtab worker`: draws tickets, starts a process for each job, and passes its messages to and from Redis.
import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { startAwakeClock } from '../../os/awake-clock.ts';
import { tryLock } from '../../os/lock.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { SECOND } from '../../task/time.ts';
import { clearAll, clearJob, transcriptsFolder } from './folders.ts';
import { briefly, KEPT_MS, openLine } from './line.ts';
import { variablesIn } from './own-secrets.ts';
import { farewell } from './peer.ts';
import { ANNOUNCE_EVERY_MS, announce, VERSION, withdraw } from './presence.ts';
import { ADDRESS, type Address, askOnce, connect, PREFIX, readAddress } from './redis.ts';
import { queueName, requestsKey, type Ticket, ticketSchema, wantedKey } from './tickets.ts';

export interface WorkerOptions {
  dir: string;
  labels: string[];
  sessions: number;
  /** How crewtab is started. */
  argv: string[];
  report(text: string): void;
  /** From then on it takes no job, and it returns when those that it has are finished. */
  finish: AbortSignal;
}

interface Post extends WorkerOptions {
  name: string;
  address: Address;
  redis: Redis;
}

async function relay({ dir, argv, name, address, redis }: Post, ticket: Ticket): Promise<void> {
  const id = randomBytes(12).toString('hex');
  const [node = '', ...own] = argv;
  // In a group of its own, so that what kills the worker leaves it to end the agent.
  const child = spawn(node, [...own, 'attempt', id, '--dir', dir, '--lease-ms', String(ticket.leaseMs)], {
    cwd: dir,
    env: { ...process.env, [ADDRESS]: undefined },
    detached: true,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const [line, clock] = [openLine(address, redis, id, 'worker'), startAwakeClock()];
  let lastHeard = 0;
  const watch = setInterval(() => clock.now() - lastHeard > ticket.leaseMs && child.kill('SIGKILL'), SECOND);
  const pass = (text: string): void => void child.send(text, () => {});
  child.on('message', (text) => {
    lastHeard = clock.now();
    line.send(String(text));
  });
  line.listen(pass, (reason) => pass(farewell(reason)));
  redis.rpush(requestsKey(ticket.id), JSON.stringify({ line: id, worker: name })).catch(() => {});
  redis.pexpire(requestsKey(ticket.id), KEPT_MS).catch(() => {});
  try {
    await once(child, 'exit');
  } finally {
    clearInterval(watch);
    clock.stop();
    await clearJob(dir, id).catch(() => {});
    // Only now, so that the task does not start again beside its agent.
    if (child.exitCode !== 0) line.send(farewell("the job's process died"));
    await line.close();
  }
}

async function serveAt(post: Post): Promise<void> {
  const { name, labels, sessions, address, redis, report, finish } = post;
  const id = randomBytes(8).toString('hex');
  const running = new Set<Promise<void>>();
  const room = new EventEmitter().setMaxListeners(0);
  const sayHere = (): Promise<void> => {
    const presence = { name, version: VERSION, labels, sessions, running: running.size, finishing: finish.aborted };
    return redis.status === 'ready' ? announce(redis, id, presence).catch(() => {}) : Promise.resolve();
  };

  // A ticket that is let go is put back by the hub, for whoever has room.
  async function draw(data: unknown): Promise<void> {
    const ticket = ticketSchema.parse(data);
    if (running.size >= sessions) await once(room, 'made', { signal: AbortSignal.timeout(2 * SECOND) }).catch(() => {});
    const isWanted = (await redis.get(wantedKey(ticket.id)))?.split('\n').includes(name);
    if (!isWanted || running.size >= sessions || finish.aborted) return;
    report(`Started ${ticket.about}`);
    const job: Promise<void> = relay(post, ticket)
      .catch((error: unknown) => report(messageOf(error)))
      .finally(() => running.delete(job));
    running.add(job);
    void sayHere();
    await job;
    report(`Ended ${ticket.about}`);
    void sayHere();
    room.emit('made');
  }

  const options = {
    connection: { ...address, maxRetriesPerRequest: null },
    prefix: PREFIX,
    concurrency: sessions,
    // By default BullMQ would hand out a lost worker's ticket again. That is for the hub to decide.
    maxStalledCount: 0,
    maxStartedAttempts: 1,
    runRetryDelay: SECOND,
  };
  const queues = labels.map((label) =>
    new Worker(queueName(label), ({ data }) => draw(data), options).on('error', () => {}),
  );
  const timer = setInterval(sayHere, ANNOUNCE_EVERY_MS);
  await redis.ping();
  await sayHere();
  redis.on('ready', () => {
    report('Connected to Redis again');
    void sayHere();
  });
  report(`${name} takes jobs labelled ${labels.join(', ')}, ${sessions} at a time`);

  if (!finish.aborted) await once(finish, 'abort');
  void sayHere();
  for (const queue of queues) queue.pause(true).catch(() => {});
  if (running.size > 0) report('Finishing the jobs that it has. Another signal ends them');
  await Promise.all(running);
  clearInterval(timer);
  await briefly(Promise.all([withdraw(redis, id), ...queues.map((queue) => queue.close(true))]));
}

export async function serve(options: WorkerOptions): Promise<void> {
  const address = readAddress({ ...variablesIn(join(options.dir, '.env')), ...process.env });
  await askOnce(address, (redis) => redis.ping());
  mkdirSync(transcriptsFolder(options.dir), { recursive: true, mode: 0o700 });
  const dir = realpathSync(options.dir);
  const lock = tryLock(join(dir, 'locks/worker.lock'));
  if (lock === null)
    throw new Refusal(`Another worker runs in ${dir}`, ['Give it more --sessions, or this one another --dir.']);
  const redis = connect(address);
  try {
    await clearAll(dir);
    // A machine may have several, and a pause is one worker's.
    const name = `${hostname()}-${createHash('sha1').update(dir).digest('hex').slice(0, 4)}`;
    await serveAt({ ...options, dir, name, address, redis });
  } finally {
    redis.disconnect();
    lock.release();
  }
}
