// Every agent of `crewtab demo`: a script on the `command` runner, where a real team has a model.
// It copies its edits from edits/<task>/<take>, and reports as any agent does.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, extname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const { CREWTAB_MODE: mode, CREWTAB_TASK: task } = process.env;

/** For each task: its first session, then the one after the work came back. */
const TAKES = {
  'TASK-2': [
    {
      checkpoint: ['--done', 'Wrote addressOf and its test', '--next', 'Run the tests'],
      skipsTests: true,
      summary: 'Addresses work, and all tests passed.',
    },
    {
      checkpoint: ['--done', 'Ran the tests this time', '--finding', 'The é of café was dropped'],
      summary: 'Accents are now taken off their letters.',
      attaches: true,
    },
  ],
  'TASK-3': [{ summary: 'Wrote docs/publishing.md.' }],
  'TASK-4': [
    { summary: 'Missing pages are reported.' },
    { summary: 'A request that fails now counts as broken, with a test.', unverified: 'It has met no real server.' },
  ],
};

const CHECKLIST = [
  'Operational Excellence: it names each broken address',
  'Security: it only reads public pages',
  'Reliability: I tried it with the site down, and it reports every page',
  'Performance Efficiency: the requests run in parallel',
  'Cost Optimization: one request for each article',
  'Sustainability: N/A, because nothing stays running',
];

const event = (fields) => console.log(JSON.stringify(fields));
const report = (command, ...args) => execFileSync('crewtab', [command, task, ...args], { stdio: 'inherit' });
/** Someone who watches the dashboard needs time to see each step. */
const beat = () => sleep(Number(process.argv[2] ?? 0));
const load = (path) => import(pathToFileURL(resolve(path)).href);
const editsOf = (take) => join(import.meta.dirname, 'edits', task, String(take));
const filesOf = (take) => readdirSync(editsOf(take), { recursive: true }).filter((path) => extname(path) !== '');

function runTests() {
  event({ type: 'command', command: 'node --test' });
  return execFileSync(process.execPath, ['--test']);
}

function triage() {
  console.log(JSON.stringify({ actions: [] }));
}

/** The first session plans. The last one tries what the parts made. */
async function plan() {
  if (!existsSync('src/address.js')) return report('propose', '--file', join(import.meta.dirname, 'plan.md'));
  runTests();
  report('done', '--summary', 'The addresses, the watcher and the guide are on main, and all tests pass there.');
}

async function work() {
  const take = filesOf(1).every((path) => existsSync(path)) ? TAKES[task].length : 1;
  const { checkpoint, skipsTests, summary, attaches, unverified } = TAKES[task][take - 1];
  for (const path of filesOf(take)) {
    // A copy from a read-only install would be read-only too.
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, readFileSync(join(editsOf(take), path)));
    event({ type: 'file', path });
  }
  await beat();
  const log = skipsTests ? '' : runTests();
  if (checkpoint) report('checkpoint', ...checkpoint);
  await beat();
  const file = join(tmpdir(), 'tests.log');
  if (attaches) writeFileSync(file, log);
  const more = [...(attaches ? ['--attach', file] : []), ...(unverified ? ['--unverified', unverified] : [])];
  report('done', '--summary', summary, ...more);
}

/** Each verdict comes from running the submitted code. */
const REVIEWS = {
  async 'TASK-2'() {
    const address = (await load('src/address.js')).addressOf({ title: 'Crème brûlée' });
    if (address !== '/creme-brulee') report('reject', '--reason', `"Crème brûlée" is at ${address}.`);
    else report('approve', '--note', `Tried another title: "Crème brûlée" is at ${address}.`);
  },
  async 'TASK-4'() {
    const { brokenLinks } = await load('infra/broken-links.js');
    const broken = await brokenLinks(() => Promise.reject(new Error('connection refused')));
    if (broken.length === 0) report('reject', '--reason', 'With the whole site down, it reports nothing broken.');
    else report('approve', ...CHECKLIST.flatMap((line) => ['--checklist', line]));
  },
};

await text(process.stdin);
event({ type: 'usage', usd: 0 });
await beat();
await { triage, plan, work, review: REVIEWS[task] }[mode]();
