// What is measured with real sessions. Their agent is a shell script.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from './measure.js';
import { AGENTS, prose } from './tasks.js';

const GIGABYTE = 1_000_000_000;

async function until(condition, what) {
  for (const deadline = Date.now() + 300_000; !condition(); await sleep(100))
    assert(Date.now() < deadline, `Gave up waiting until ${what}`);
}

/** Runs tasks that each wait for the one before, and returns when each agent started and exited. */
async function runChain({ place, argv }, { length = 1, project = 'none', work = '', meanwhile }) {
  const mark = (name) => join(place.home, name);
  writeFileSync(
    mark('agent.sh'),
    `[ "$CREWTAB_MODE" = triage ] && echo '{"actions":[]}' && exit
    : > "$HOME/$CREWTAB_TASK.started"
    ${work}
    echo "$$" > "$CREWTAB_TASK.txt"
    crewtab done "$CREWTAB_TASK" --summary Finished
    : > "$HOME/$CREWTAB_TASK.exited"`,
  );
  const json = (...args) => JSON.parse(place.run([...argv, '--json', ...args]).stdout);
  const ids = [];
  for (const agent of AGENTS.slice(0, length)) {
    const after = ids.slice(-1).map((id) => `--depends-on=${id}`);
    ids.push(json('add', agent, 'A link in a chain', '--project', project, ...after).id);
    for (const end of ['started', 'exited']) rmSync(mark(`${ids.at(-1)}.${end}`), { force: true });
  }
  place.run([...argv, 'dispatch', AGENTS[0], ids[0]]);
  await until(() => existsSync(mark(`${ids[0]}.started`)), 'the first agent starts');
  await meanwhile?.(() => existsSync(mark(`${ids.at(-1)}.exited`)));
  const sessions = () => readdirSync(join(place.cwd, '.crewtab/run/sessions'));
  await until(() => existsSync(mark(`${ids.at(-1)}.exited`)), 'the last agent exits');
  await until(() => sessions().length === 0 && json('show', ids.at(-1)).status === 'completed', 'all is completed');
  await until(() => supervisors(place).length === 0, 'the supervisors exit');
  const at = (name) => statSync(mark(name)).mtimeMs;
  return ids.map((id) => ({ id, started: at(`${id}.started`), exited: at(`${id}.exited`) }));
}

/** The resident memory of each, in MB. */
function supervisors(place) {
  const lines = place.run(['ps', '-A', '-ww', '-o', 'rss=,args=']).stdout.split('\n');
  return lines
    .filter((line) => line.includes(`${place.cwd} supervise`))
    .map((line) => Number.parseInt(line, 10) / 1024);
}

/** The supervisors' memory is sampled until the last agent exits. */
async function watched(team, chain) {
  const samples = [];
  const meanwhile = (exited) => until(() => samples.push(...supervisors(team.place)) && exited(), 'the agent exits');
  const [{ started, exited }] = await runChain(team, { ...chain, meanwhile });
  return { ms: exited - started, mb: Math.max(...samples) };
}

/** Sampling would slow the timed chain, so memory is taken from another. */
async function handover(team, project) {
  const runs = await runChain(team, { length: 6, project });
  const { mb } = await watched(team, { length: 6, project });
  return { ms: median(runs.slice(1).map(({ started }, at) => started - runs[at].exited)), mb };
}

const waiting = async (team) => ({ mb: (await watched(team, { work: 'sleep 3' })).mb });
const flood = (team) => watched(team, { work: `yes '${prose(1, 199)}' | head -c ${GIGABYTE} || exit` });

export const SESSIONS = {
  handover: {
    label: "an agent's exit to the next one's start",
    kind: 'handover',
    measure: (team) => handover(team, 'none'),
  },
  merge: {
    label: 'the same with a merge and a new checkout',
    kind: 'handover',
    measure: (team) => handover(team, 'site'),
  },
  waiting: { label: 'a waiting supervisor', kind: 'waiting', measure: waiting },
  flood: { label: 'a session that prints 1 GB', kind: 'report', measure: flood, sizes: ['small'] },
};
