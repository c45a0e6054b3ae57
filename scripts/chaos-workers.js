// The chaos run with three workers: kills, freezes, partitions and restarts of Redis. Linux only. Build first.
// Usage: node scripts/chaos-workers.js [--faults 28] [--seed 1]
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { audit } from './chaos/audit.js';
import { makeMachines } from './chaos/machines.js';
import { seeded } from './chaos/seeded.js';
import { AGENTS, makeTeam, WORKERS } from './chaos/team.js';

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { faults: text('28'), seed: text('1'), outside: text('') } });

// All of it runs in a network of its own, so it needs no root and touches nothing of the machine's.
if (values.outside === '') {
  const again = [process.execPath, ...process.argv.slice(1), '--outside', readlinkSync('/proc/self/ns/net')];
  const { status, error } = spawnSync('unshare', ['--map-root-user', '--net', ...again], { stdio: 'inherit' });
  if (error) throw error;
  process.exit(status ?? 1);
}
if (!values.outside.startsWith('net:') || values.outside === readlinkSync('/proc/self/ns/net'))
  throw new Error('Leave out --outside');

const [SESSIONS, OPEN_TASKS, LEASE_MS, QUIET_ROUNDS] = [2, 4, 13_000, 8];
const { random, pick } = seeded(Number(values.seed));
const team = makeTeam({
  agent: 'remote-agent.sh',
  project: { runs_on: 'default' },
  limits: { sessions: SESSIONS, stall_time: `${LEASE_MS / 1000}s` },
  env: { CREWTAB_REDIS_URL: 'redis://127.0.0.1' },
});
const { redis, workers } = await makeMachines(team, 3);

function signal(processes, name) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, name);
    } catch {
      // It ended first.
    }
  }
}

/** Some are over before anyone gives up, and some are not. */
const aWhile = () => sleep(random() * 2 * LEASE_MS);
const freeze = async (processes) => {
  signal(processes, 'SIGSTOP');
  await aWhile();
  signal(processes, 'SIGCONT');
};
const isJob = ({ command }) => command.includes('crewtab.js attempt ');

const FAULTS = {
  'worker killed': async (worker) => {
    await worker.end('SIGKILL');
    await aWhile();
    await worker.start();
  },
  'job killed': async (worker) => signal((await worker.processes()).filter(isJob), 'SIGKILL'),
  'machine killed': async (worker) => {
    signal(await worker.processes(), 'SIGKILL');
    await worker.end('SIGKILL');
    await worker.start();
  },
  'worker frozen': (worker) => freeze([{ pid: worker.pid() }]),
  'machine frozen': async (worker) => freeze(await worker.processes()),
  partition: async (worker) => {
    worker.plug(false);
    await aWhile();
    worker.plug(true);
  },
  'Redis restarted': async () => {
    await redis.end('SIGKILL');
    await sleep(random() * LEASE_MS);
    await redis.start();
  },
};

const caused = Object.fromEntries(Object.keys(FAULTS).map((name) => [name, 0]));
const written = [];
let [isOver, mostAtOnce] = [false, 0];

/** Each kind in turn, and to a worker that has a job, if one soon does. */
async function harm() {
  for (let count = 0; count < Number(values.faults); count++) {
    await sleep(random() * LEASE_MS);
    const busy = [];
    for (let tries = 0; tries < 20 && busy.length === 0; tries++) {
      for (const worker of workers) if ((await worker.processes()).some(isJob)) busy.push(worker);
      if (busy.length === 0) await sleep(1000);
    }
    const name = Object.keys(FAULTS)[count % Object.keys(FAULTS).length];
    await FAULTS[name](pick(busy.length > 0 ? busy : workers));
    caused[name]++;
  }
  isOver = true;
}

async function ownAndBeat() {
  for (let count = 1; !isOver; count++) {
    const open = team.openTasks();
    const words = `owner-${count}.`;
    const args = open.length < OPEN_TASKS ? ['add', pick(WORKERS), words] : ['comment', pick(open), words];
    if ((args[0] === 'add' || random() < 0.2) && (await team.crewtab(...args)).ok) written.push(words);
    await team.crewtab('heartbeat', pick(AGENTS));
    await sleep(random() * 3000);
  }
}

const watch = setInterval(() => {
  const folder = join(team.root, '.crewtab/run/sessions');
  const open = existsSync(folder) ? readdirSync(folder).filter((id) => /-(work|review)-/.test(id)) : [];
  mostAtOnce = Math.max(mostAtOnce, open.length);
}, 200);

const began = Date.now();
await Promise.all([ownAndBeat(), harm()]);
for (let round = 0; round < QUIET_ROUNDS && (round === 0 || team.openTasks().length > 0); round++) {
  await sleep(3000);
  await team.crewtab('run', '--until-idle');
}
clearInterval(watch);
await Promise.all(workers.map((worker) => worker.end('SIGTERM')));
await redis.end('SIGTERM');
for (const worker of workers) worker.remove();

const { faults, ...counts } = await audit(team, written);
const spending = readdirSync(join(team.root, 'records/spending')).map((day) =>
  team.read(`team/records/spending/${day}`),
);
const calls = spending
  .join('')
  .split('\n')
  .filter((row) => /\| (work|review) +\|/.test(row));
const starts = team.read('home/starts').split('\n').filter(Boolean);
for (const task of new Set(starts)) {
  const counted = calls.filter((row) => row.includes(` ${task} `)).length;
  if (starts.filter((each) => each === task).length > counted) faults.push(`ran more often than was counted: ${task}`);
}
if (mostAtOnce > SESSIONS) faults.push(`limits.sessions passed: ${mostAtOnce} at once`);
const lost = calls.filter((row) => row.includes(' lost ')).length;
const seconds = Math.round((Date.now() - began) / 1000);
console.log(JSON.stringify({ caused, ...counts, sessions: calls.length, lost, seconds, faults }, null, 2));
if (faults.length === 0) rmSync(team.base, { recursive: true, force: true });
else {
  console.error(`The team is kept in ${team.base}`);
  process.exitCode = 1;
}
