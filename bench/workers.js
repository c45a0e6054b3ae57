// npm run bench:workers: the same night on more and more workers, and what each task costs the hub. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { beside, place } from './measure.js';

const BIN = beside('../bin/crewtab.js');
const TARGET = { workers: 16, gain: 12 };

const options = new Command('npm run bench:workers --')
  .option(
    '--workers <counts...>',
    'How many, for each night. The first is what the others are compared with',
    [1, 4, 16],
  )
  .option('--seconds <n>', 'How long each agent sleeps', '30')
  .option('--tasks <n>', 'Tasks for each worker', '4')
  .parse()
  .opts();

function files(workers, tasks, port) {
  const agent = `cat > /dev/null; [ "$CREWTAB_MODE" = triage ] && exec echo '{"actions":[]}'
    sleep ${options.seconds}; echo fine > "$CREWTAB_TASK.js"; crewtab done "$CREWTAB_TASK" --summary Finished`;
  const settings = {
    format: 2,
    agents: ['morgan', 'pax'],
    runner: { command: ['sh', '-c', agent] },
    projects: { site: { path: '../site', checks: ['test -f README.md'], runs_on: 'default' } },
    review: 'none',
    limits: { sessions: workers, wip: tasks, sessions_per_day: 10_000, usd_per_day: 10_000, free_memory_mb: 0 },
  };
  // With only one, an agent would wait for each of its merges, and flatter the nights with more workers.
  const role = (name) => [`team/agents/${name}.md`, `---\nname: ${name}\nsessions: ${workers + 1}\n---\nWork.\n`];
  const task = (_, at) => `## TASK-${at + 1}: Write a file\n\n- **Status**: queued\n`;
  return {
    'home/.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n',
    'site/README.md': 'A site\n',
    'team/.gitignore': '.env\n',
    'team/.env': `CREWTAB_REDIS_URL=redis://127.0.0.1:${port}\n`,
    'team/crewtab.yaml': JSON.stringify(settings),
    'team/queues/pax/TASK_QUEUE.md': Array.from({ length: tasks }, task).join('\n'),
    ...Object.fromEntries(settings.agents.map(role)),
  };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function until(condition, what) {
  for (const deadline = Date.now() + 1_800_000; !condition(); await sleep(100))
    assert(Date.now() < deadline, `Gave up waiting until ${what}`);
}

async function runNight(base, workers) {
  const [tasks, port] = [workers * Number(options.tasks), await freePort()];
  for (const [path, text] of Object.entries(files(workers, tasks, port))) {
    mkdirSync(dirname(join(base, path)), { recursive: true });
    writeFileSync(join(base, path), text);
  }
  const [team, site] = ['team', 'site'].map((name) => place(join(base, name), join(base, 'home')));
  for (const { git } of [team, site])
    for (const args of ['init -b main', 'add -A', 'commit -m Start']) git(...args.split(' '));

  const started = [];
  async function start([program, ...args], ready) {
    const env = { ...team.env, CREWTAB_REDIS_URL: `redis://127.0.0.1:${port}` };
    const child = spawn(program, args, { cwd: base, env, stdio: ['pipe', 'pipe', 'inherit'] });
    const run = { child, closed: once(child, 'close'), printed: '' };
    child.stdout.on('data', (text) => (run.printed += text));
    started.push(run);
    await until(() => run.printed.includes(ready) || child.exitCode !== null, `${program} has started`);
    assert(child.exitCode === null, `${program} failed: ${run.printed}`);
    return run;
  }
  const supervisors = () =>
    team
      .run(['ps', '-A', '-ww', '-o', 'rss=,args='])
      .stdout.split('\n')
      .filter((line) => line.includes(`${team.cwd} supervise`))
      .map((line) => Number.parseInt(line, 10) / 1024);

  try {
    await start(['redis-server', '--port', `${port}`, '--bind', '127.0.0.1', '--save', ''], 'Ready to accept');
    for (let at = 0; at < workers; at++)
      await start([process.execPath, BIN, 'worker', '--dir', `worker-${at}`], 'takes jobs');
    // As the first process of a namespace, the shell inherits the supervisors, so `times` counts all that the hub does.
    const script = '"$@" && echo Started && read -r; times';
    const alone = [
      'unshare',
      '--map-current-user',
      '--pid',
      '--fork',
      '--kill-child',
      '--mount-proc',
      'bash',
      '-c',
      script,
    ];
    const began = performance.now();
    const hub = await start(
      [...alone, 'hub', process.execPath, BIN, '-C', team.cwd, 'heartbeat', 'morgan'],
      'Started\n',
    );
    const queue = join(team.cwd, 'queues/pax/TASK_QUEUE.md');
    let [mb, looks] = [0, 0];
    await until(() => {
      if (++looks % 20 === 0) mb = Math.max(mb, ...supervisors());
      return readFileSync(queue, 'utf8').match(/Status\*\*: completed/g)?.length === tasks;
    }, 'every task is merged');
    const [seconds, load] = [(performance.now() - began) / 1000, loadavg()[0]];
    await until(() => supervisors().length === 0, 'the supervisors exit');
    hub.child.stdin.end('\n');
    await hub.closed;
    const times = [...hub.printed.matchAll(/(\d+)m([\d.]+)s/g)].map(([, minutes, rest]) => minutes * 60 + Number(rest));
    assert.equal(site.git('grep', '-l', 'fine').split('\n').length, tasks);
    return {
      workers,
      tasks,
      seconds,
      hourly: (tasks * 3600) / seconds,
      cpu: (times.at(-1) + times.at(-2)) / tasks,
      mb,
      load,
    };
  } finally {
    for (const { child } of started) child.kill('SIGKILL');
    await Promise.all(started.map(({ closed }) => closed));
  }
}

const top = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-bench-')));
const nights = [];
for (const workers of options.workers.map(Number)) {
  console.error(`A night on ${workers}, in ${top}`);
  nights.push(await runNight(join(top, String(nights.length)), workers));
}
rmSync(top, { recursive: true, force: true });

const head = [
  'workers',
  'tasks',
  'time',
  'tasks an hour',
  'gain',
  "the hub's CPU for a task",
  'a supervisor',
  'load average',
];
const rows = nights.map(({ workers, tasks, seconds, hourly, cpu, mb, load }) => {
  const gain = hourly / nights[0].hourly;
  const verdict =
    workers === TARGET.workers ? ` (target ${TARGET.gain} ×, ${gain >= TARGET.gain ? 'met' : 'missed'})` : '';
  const figures = [
    `${seconds.toFixed(0)} s`,
    hourly.toFixed(0),
    `${gain.toFixed(1)} ×${verdict}`,
    `${cpu.toFixed(2)} s`,
  ];
  return [workers, tasks, ...figures, `${mb.toFixed(0)} MB`, load.toFixed(1)];
});
console.log([head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
console.log(`\nThe hub, Redis and all the workers shared ${availableParallelism()} cores.`);
