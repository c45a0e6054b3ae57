// What must hold once the killing has stopped and the team has had its heartbeats.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const lines = (text) => text.split('\n').filter(Boolean);

/** Each move of the project's branch: its tree, and the files that it changed. A killed git may log one that it never made. */
function movesOf({ git, site }) {
  const onMain = new Set(lines(git(site, 'rev-list', 'main')));
  const tips = [...new Set(lines(git(site, 'reflog', '--format=%H', 'main')))].filter((tip) => onMain.has(tip));
  return tips.slice(1).map((before, at) => ({
    tree: git(site, 'rev-parse', `${tips[at]}^{tree}`),
    files: lines(git(site, 'diff', '--name-only', before, tips[at])),
  }));
}

/** A supervisor tidies up after its last commit, so it has a while to go. */
async function survivors(team) {
  for (let tries = 0; tries < 100 && (await team.processes()).length > 0; tries++) await sleep(200);
  return (await team.processes()).map(({ command }) => command);
}

function repositoryFaults({ git }, folder) {
  const locks = readdirSync(join(folder, '.git'), { recursive: true }).filter((name) => name.endsWith('.lock'));
  try {
    git(folder, 'fsck', '--strict');
    return [...locks, ...lines(git(folder, 'status', '--porcelain'))];
  } catch (error) {
    return [error.message];
  }
}

export async function audit(team, written) {
  const { git, read, root, site } = team;
  const left = await survivors(team);
  const fails = async (command) => ((await team.crewtab(command)).ok ? [] : [`crewtab ${command} fails`]);
  const tasks = JSON.parse((await team.crewtab('list', '--all', '--json')).stdout || '[]');
  const [edits, checkpoints] = [lines(read('home/edits')), lines(read('home/checkpoints'))];
  const of = (mark) => /^TASK-\d+/.exec(mark)[0];
  const subjects = lines(git(root, 'log', '--format=%s'));
  const moves = movesOf(team);
  const landed = moves.flatMap(({ files }) => files);
  const notOnce = (items, matches) =>
    tasks.map(({ id }) => id).filter((id) => items.filter((item) => matches(item, id)).length !== 1);
  const queues = team.queues();
  const found = {
    'still running': left,
    'does not parse': [...(await fails('lint')), ...(await fails('status'))],
    'write lost or doubled': written.filter((text) => queues.split(text).length !== 2),
    'checkpoint lost': checkpoints.filter((mark) => !read(`team/workspace/${of(mark)}-progress.md`).includes(mark)),
    'edit lost': edits.filter((mark) => !read(`site/${of(mark)}.txt`).includes(mark)),
    'ran twice at once': lines(read('home/overlaps')),
    unfinished: tasks.filter(({ status }) => status !== 'completed').map(({ id, status }) => `${id} ${status}`),
    'not completed once': notOnce(subjects, (subject, id) => subject.startsWith(`${id}: completed`)),
    'not merged once': notOnce(landed, (file, id) => file === `${id}.txt`),
    'landed unchecked': moves.map(({ tree }) => tree).filter((tree) => !read('home/passed').includes(tree)),
    'half set up': lines(read('home/half-set-up')),
    'taken for a hand edit': subjects.filter((subject) => subject.includes('by hand')),
    'session left open': readdirSync(join(root, '.crewtab/run/sessions')),
    team: repositoryFaults(team, root),
    project: repositoryFaults(team, site),
  };
  return {
    tasks: tasks.length,
    batches: moves.filter(({ files }) => files.length > 1).length,
    acknowledged: written.length + edits.length + checkpoints.length,
    recovered: subjects.filter((subject) => subject.includes('recovered')).length,
    faults: Object.entries(found).flatMap(([kind, items]) => items.map((item) => `${kind}: ${item}`)),
  };
}
