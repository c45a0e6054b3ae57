// Kills a working team's processes at random, then checks that nothing was lost. Build first.
// Usage: node scripts/chaos.js [--kills 1000] [--seed 1]
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { audit } from './chaos/audit.js';
import { seeded } from './chaos/seeded.js';
import { AGENTS, makeTeam, WORKERS } from './chaos/team.js';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } },
});
const OPEN_TASKS = 8;
const QUIET_ROUNDS = 5;

const { random, pick } = seeded(Number(values.seed));
const team = makeTeam();
const killed = { command: 0, supervisor: 0, agent: 0, git: 0 };
const killing = () => Object.values(killed).reduce((sum, count) => sum + count) < Number(values.kills);
/** The owner's writes that exited with 0. */
const written = [];

async function own() {
  for (let count = 1; killing(); count++) {
    const open = team.openTasks();
    const text = `owner-${count}.`;
    const after = open.length > 0 && random() < 0.2 ? ['--depends-on', pick(open)] : [];
    const args = open.length < OPEN_TASKS ? ['add', pick(WORKERS), text, ...after] : ['comment', pick(open), text];
    if ((await team.crewtab(...args)).ok) written.push(text);
    if (args[0] === 'comment') await sleep(random() * 2000);
  }
}

async function beat() {
  while (killing()) {
    await team.crewtab('heartbeat', pick(AGENTS));
    await sleep(random() * 500);
  }
}

/** Each pause is some commands long, so that a slow machine is hit as often for its work as a fast one. */
async function kill() {
  while (killing()) {
    await sleep(random() * 4 * team.startUpMs());
    const alive = await team.processes();
    // The kind is drawn first, or the commands, which are always there, would take nearly every blow.
    const kind = pick(Object.keys(killed));
    const victim = pick(alive.filter((process) => process.kind === kind));
    if (victim === undefined) continue;
    // Sometimes with its git, which then leaves its locks behind.
    const gits = random() < 0.5 ? alive.filter((child) => child.parent === victim.pid && child.kind === 'git') : [];
    for (const target of [victim, ...gits]) {
      try {
        if (killing() && process.kill(target.pid, 'SIGKILL')) killed[target.kind]++;
      } catch {
        // It ended first, and does not count.
      }
    }
  }
}

const began = Date.now();
await Promise.all([own(), beat(), kill()]);
const finishedUnderFire = team.queues().match(/\*\*Status\*\*: completed/g)?.length ?? 0;
// From here on the team gets heartbeats and nothing else.
for (let round = 0; round < QUIET_ROUNDS && (round === 0 || team.openTasks().length > 0); round++) {
  await team.crewtab('run', '--until-idle');
}
const { faults, ...counts } = await audit(team, written);
const seconds = Math.round((Date.now() - began) / 1000);
console.log(JSON.stringify({ killed, finishedUnderFire, ...counts, seconds, faults }, null, 2));
if (faults.length === 0) rmSync(team.base, { recursive: true, force: true });
else {
  console.error(`The team is kept in ${team.base}`);
  process.exitCode = 1;
}
