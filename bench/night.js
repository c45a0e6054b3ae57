// A night: independent tasks from the first heartbeat to the last merge, against the least time that they could take.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { loadavg } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { beside, place } from './measure.js';

/** In seconds. */
const TAKES = { setup: 2, work: 4, checks: 3, review: 1 };

export const NIGHTS = {
  twelve: { label: '12 tasks, 6 sessions', tasks: 12, sessions: 6, failing: 0, target: 2 },
  sixty: { label: '60 tasks, 12 sessions, one in ten failing', tasks: 60, sessions: 12, failing: 6, target: 2 },
};

/** The sessions' time over the slots, then one setup, check and review. A task that fails has a second session. */
function floorOf({ tasks, sessions, failing }) {
  const { setup, work, checks, review } = TAKES;
  return ((tasks + failing) * (setup + work) + tasks * review) / sessions + setup + checks + review;
}

function files({ tasks, sessions, failing }, port, copies) {
  // The sandbox lets nothing else out, so each run is counted on a port.
  const step = (name) => `bash -c 'echo ${name} > /dev/tcp/127.0.0.1/${port}'; sleep ${TAKES[name]}`;
  const agent = `cat > /dev/null
    case $CREWTAB_MODE in
    triage) echo '{"actions":[]}' ;;
    review) ${step('review')}; crewtab approve "$CREWTAB_TASK" ;;
    work) ${step('work')}; number=\${CREWTAB_TASK#TASK-}; text=fine
      [ ${failing} -gt 0 ] && [ $((number % 10)) = 5 ] && [ ! -e "$number.js" ] && text=broken
      echo $text > "$number.js"; crewtab done "$CREWTAB_TASK" --summary Finished ;;
    esac`;
  const site = {
    path: '../site',
    setup: [`${step('setup')}; mkdir -p deps`],
    ...(copies && { setup_inputs: ['lock'] }),
    checks: [`${step('checks')}; ! grep -qs broken *.js`],
    ports: [port],
    parallel_checks: true,
  };
  const settings = {
    format: 2,
    agents: ['morgan', 'riley', 'pax'],
    runner: { command: ['sh', '-c', agent] },
    projects: { site },
    review: { reviewer: 'riley' },
    limits: { sessions, wip: sessions, sessions_per_day: 1000, usd_per_day: 10_000, retry_delay: '0s' },
  };
  const role = (name) => [`team/agents/${name}.md`, `---\nname: ${name}\nsessions: ${sessions}\n---\nWork.\n`];
  const task = (_, at) => `## TASK-${at + 1}: Write ${at + 1}.js\n\n- **Status**: queued\n`;
  return {
    'site/lock': 'one\n',
    'site/.gitignore': 'deps\n',
    'team/crewtab.yaml': stringify(settings),
    'team/queues/pax/TASK_QUEUE.md': Array.from({ length: tasks }, task).join('\n'),
    ...Object.fromEntries(settings.agents.map(role)),
  };
}

/** `copies`: the setup names its inputs, as a package manager's need not. */
export async function runNight(base, night, copies) {
  const counts = { setup: 0, work: 0, checks: 0, review: 0 };
  const counter = createServer((socket) =>
    socket.on('data', (name) => counts[String(name).trim()]++).on('error', () => {}),
  );
  await once(counter.listen(0, '127.0.0.1'), 'listening');
  rmSync(base, { recursive: true, force: true });
  const home = join(base, 'home');
  const gitconfig = '[user]\nname = Owner\nemail = owner@example.com\n';
  for (const [path, text] of Object.entries({
    ...files(night, counter.address().port, copies),
    'home/.gitconfig': gitconfig,
  })) {
    mkdirSync(dirname(join(base, path)), { recursive: true });
    writeFileSync(join(base, path), text);
  }
  const [team, site] = ['team', 'site'].map((name) => place(join(base, name), home));
  for (const { git } of [team, site])
    for (const args of ['init -b main', 'add -A', 'commit -m Start']) git(...args.split(' '));
  const began = performance.now();
  const run = spawn(process.execPath, [beside('../bin/crewtab.js'), 'heartbeat', 'morgan'], {
    cwd: team.cwd,
    env: team.env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  await once(run, 'exit');
  const queue = join(team.cwd, 'queues/pax/TASK_QUEUE.md');
  const completed = () => readFileSync(queue, 'utf8').match(/Status\*\*: completed/g)?.length ?? 0;
  while (completed() < night.tasks) {
    assert(performance.now() - began < 900_000, `The night in ${base} has not ended`);
    await sleep(100);
  }
  const seconds = (performance.now() - began) / 1000;
  while (team.run(['ps', '-A', '-ww', '-o', 'args=']).stdout.includes(`${team.cwd} supervise`)) await sleep(200);
  counter.close();
  assert.equal(site.git('grep', '-l', 'fine').split('\n').length, night.tasks);
  const moves = site.git('reflog', 'main').split('\n').length - 1;
  return { seconds, floor: floorOf(night), ...counts, moves, load: loadavg()[0] };
}

export function nightTable(results) {
  const head = ['', 'setup', 'time', 'floor', '× floor', 'target', 'setups', 'checks', 'moves of main', 'load average'];
  const body = results.map(({ night, copies, seconds, floor, setup, checks, moves, load }) => [
    night.label,
    copies ? 'copied' : 'run each time',
    `${seconds.toFixed(1)} s`,
    `${floor.toFixed(0)} s`,
    `${(seconds / floor).toFixed(2)} ×`,
    `${night.target} ×, ${seconds <= night.target * floor ? 'met' : 'missed'}`,
    ...[setup, checks, moves, load.toFixed(1)],
  ]);
  return `### A night\n\n${[head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`;
}
