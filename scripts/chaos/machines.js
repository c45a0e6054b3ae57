// Redis, and workers that each have a network of their own with one cable to it. Call it in a network namespace.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN } from './team.js';

const networkOf = (pid) => readlinkSync(`/proc/${pid}/ns/net`);
const run = (line) => execFileSync('sh', ['-ec', line], { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });

/** A program that can be started again. `start` resolves once it has printed `ready`. */
function service(team, name, [program, ...args], ready, env = {}) {
  const log = join(team.base, `${name}.log`);
  const count = () => readFileSync(log, 'utf8').split(ready).length;
  let [child, exited] = [];
  return {
    pid: () => child.pid,
    async start() {
      const out = openSync(log, 'a');
      const before = count();
      do {
        child = spawn(program, args, { cwd: team.base, env: { ...team.env, ...env }, stdio: ['ignore', out, out] });
        exited = once(child, 'exit');
        while (count() === before && child.exitCode === null) await sleep(100);
        // As systemd does, when a worker finds no Redis.
      } while (count() === before && (await sleep(1000, true)));
    },
    end: (signal) => child.kill(signal) && exited,
  };
}

async function makeWorker(team, number) {
  // It holds the namespace, for as long as this process holds its input.
  const holder = spawn('unshare', ['--net', 'cat'], { stdio: ['pipe', 'ignore', 'inherit'] });
  while (networkOf(holder.pid) === networkOf('self')) await sleep(20);
  const network = networkOf(holder.pid);
  const [cable, net, inside] = [`cable${number}`, `10.0.${number}`, `nsenter --target ${holder.pid} --net`];
  run(`ip link add name ${cable} type veth peer name eth0 netns ${holder.pid}
    ip address add ${net}.1/24 dev ${cable}; ip link set ${cable} up
    ${inside} sh -ec 'ip address add ${net}.2/24 dev eth0; ip link set eth0 up; ip link set lo up'`);
  const argv = [...inside.split(' '), process.execPath, BIN, 'worker', '--dir', `worker-${number}`];
  const env = { CREWTAB_REDIS_URL: `redis://${net}.1`, CREWTAB_REDIS_ALLOW_PLAIN: '1' };
  const isHere = ({ pid }) => {
    try {
      return networkOf(pid) === network;
    } catch {
      return false;
    }
  };
  return {
    ...service(team, `worker-${number}`, argv, 'takes jobs', env),
    processes: async () => (await team.processes()).filter(isHere),
    plug: (isIn) => run(`ip link set ${cable} ${isIn ? 'up' : 'down'}`),
    remove: () => holder.stdin.end(),
  };
}

export async function makeMachines(team, count) {
  run('ip link set lo up');
  // It comes back from a snapshot that may be seconds old, which is worse than coming back empty.
  const argv = ['redis-server', '--bind', '0.0.0.0', '--protected-mode', 'no', '--save', '5', '1'];
  const redis = service(team, 'redis', argv, 'Ready to accept');
  await redis.start();
  const workers = await Promise.all(Array.from({ length: count }, (_, at) => makeWorker(team, at + 1)));
  await Promise.all(workers.map((worker) => worker.start()));
  return { redis, workers };
}
