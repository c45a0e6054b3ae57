// npm run bench: times crewtab and Backlog.md on the same tasks. docs/performance.md has the method.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { COMMANDS, timeCommand } from './commands.js';
import { beside, median, place } from './measure.js';
import { NIGHTS, nightTable, runNight } from './night.js';
import { installPeers } from './peers.js';
import { report } from './report.js';
import { SESSIONS } from './sessions.js';

const { list, show, status, heartbeat, cold, transition, checkpoint, add, history, stats } = COMMANDS;
/** Sessions run before `add`, whose tasks they would start. */
const ROWS = { list, show, status, heartbeat, history, stats, cold, transition, checkpoint, ...SESSIONS, add };

const SIZES = {
  small: { title: '2,500 tasks, 90% archived', finished: 2250, open: 250, agents: 10, peerRuns: 3 },
  large: { title: '25,000 tasks, 90% archived', finished: 22_500, open: 2500, agents: 10, peerRuns: 1 },
  queue: { title: '2,500 open tasks in one queue', finished: 0, open: 2500, agents: 1, peerRuns: 0 },
};
const RUNS = { read: 15, write: 11, report: 3, cold: 3 };

const options = new Command('npm run bench --')
  .addOption(new Option('--rows <names...>', 'Only these rows').choices([...Object.keys(ROWS), ...Object.keys(NIGHTS)]))
  .addOption(new Option('--sizes <names...>', 'Only these sizes').choices(Object.keys(SIZES)))
  .option('--no-peer', 'Time crewtab alone, with no download')
  .option('--no-copies', 'In a night, use a setup whose inputs are unknown, so that it cannot be copied')
  .option('--keep <folder>', 'Build the repositories here, and use them again next time')
  .parse()
  .opts();

if (options.keep) mkdirSync(options.keep, { recursive: true });
const base = realpathSync(options.keep ?? mkdtempSync(join(tmpdir(), 'crewtab-bench-')));
const home = join(base, 'home');
mkdirSync(home, { recursive: true });
const top = place(base, home);
const nodeTimes = [];

/** As it was made, whatever an earlier run did in it. */
function repository(kind, name) {
  const at = place(join(base, name, kind), home);
  if (!existsSync(at.cwd))
    top.run([process.execPath, beside('make-repository.js'), kind, at.cwd, JSON.stringify(SIZES[name])]);
  rmSync(join(at.cwd, '.crewtab'), { recursive: true, force: true });
  at.git('reset', '--quiet', '--hard', 'start');
  return at;
}

/** The first run is for memory, and is not timed. Bare starts of Node alternate with the rest, so both meet the same load. */
function measureCommand(team, { ours, kind }) {
  timeCommand(team, ours, 0, team.place.runWatched);
  const mb = team.place.peakMb();
  const pairs = Array.from({ length: RUNS[kind] }, (_, n) => ({
    node: top.run([process.execPath, '-e', '0']).ms,
    ms: timeCommand(team, ours, n + 1),
  }));
  nodeTimes.push(...pairs.map(({ node }) => node));
  return { mb, ms: median(pairs.map(({ ms }) => ms)), node: median(pairs.map(({ node }) => node)) };
}

async function measureSize(name, peers) {
  const size = SIZES[name];
  const rows = Object.entries(ROWS).filter(
    ([key, row]) =>
      (options.rows?.includes(key) ?? true) &&
      (row.sizes?.includes(name) ?? true) &&
      (size.finished > 0 || (row.ours && row.kind !== 'report')),
  );
  console.error(`${size.title}: making the repositories`);
  rmSync(join(base, name, 'site'), { recursive: true, force: true });
  repository('site', name);
  const team = { place: repository('team', name), argv: [process.execPath, beside('../bin/crewtab.js')], size };
  const figures = {};
  for (const [key, row] of rows) {
    console.error(`${size.title}: ${key}`);
    // A team that is in use has had a heartbeat since its cache was made.
    team.place.run([...team.argv, 'heartbeat', 'morgan']);
    figures[key] = row.ours ? measureCommand(team, row) : await row.measure(team);
  }
  for (const { version, argv } of size.peerRuns > 0 ? peers : []) {
    const backlog = { place: repository('backlog', name), argv, size };
    for (const [key, { peer }] of rows.filter(([, row]) => row.peer)) {
      console.error(`${size.title}: ${key} in Backlog.md ${version}`);
      const ms = median(Array.from({ length: size.peerRuns }, (_, n) => timeCommand(backlog, peer, n)));
      figures[key].peers = { ...figures[key].peers, [version]: ms };
    }
  }
  return figures;
}

const isWanted = (key) => options.rows?.includes(key) ?? true;

async function measureCommands() {
  const peers = options.peer ? installPeers(top) : [];
  const results = {};
  for (const name of options.sizes ?? Object.keys(SIZES)) results[name] = await measureSize(name, peers);
  nodeTimes.push(top.run([process.execPath, '-e', '0']).ms);
  const versions = peers.map(({ version }) => version);
  return report({ sizes: SIZES, rows: ROWS, results, versions, nodeMs: median(nodeTimes) });
}

async function measureNights() {
  const { copies } = options;
  const results = [];
  for (const [key, night] of Object.entries(NIGHTS).filter(([each]) => isWanted(each))) {
    console.error(`A night: ${night.label}`);
    results.push({ night, copies, ...(await runNight(join(base, key), night, copies)) });
  }
  return nightTable(results);
}

try {
  if (Object.keys(ROWS).some(isWanted)) console.log(`${await measureCommands()}\n`);
  if (Object.keys(NIGHTS).some(isWanted)) console.log(await measureNights());
} finally {
  if (!options.keep) rmSync(base, { recursive: true, force: true });
}
