// A team's past, commit by commit: four for each finished task, and two a day for what sessions leave and for archiving.
import { hash } from 'node:crypto';
import { AGENTS, asQueueEntry, PER_DAY, prose, stamp } from './tasks.js';

const SETTINGS = `format: 2
agents: [${AGENTS.join(', ')}]
sandbox: off
runner: { command: [sh, -c, 'exec sh "$HOME/agent.sh"'] }
review: none
limits: { wip: 50, sessions_per_day: 1000, usd_per_day: 1000, free_disk_mb: 0, free_memory_mb: 0 }
projects:
  site: { path: ../site }
`;

const COLUMNS = 'ended started agent mode task runner model outcome inputTokens outputTokens usd countedUsd session';
const tableRow = (cells) => `| ${cells.join(' | ')} |\n`;
const SPENDING_HEAD = tableRow(COLUMNS.split(' ')) + tableRow(COLUMNS.split(' ').map(() => '---'));

const queuePath = (agent) => `queues/${agent}/TASK_QUEUE.md`;

const sessionOf = ({ id, number, time }) =>
  `${stamp(time + 60_000).replaceAll(':', '')}-${id}-work-${number.toString(16).padStart(6, '0')}`;

/** Its log and its checkpoint, which archiving takes out of the tree. */
function filesOf(task) {
  const { id, agent, number, time } = task;
  const said = Array.from({ length: 12 }, (_, line) => `INFO -- Said: ${prose(number + line, 70)}\n`).join('');
  return [
    [
      `logs/${agent}/${sessionOf(task)}.log`,
      `INFO ${stamp(time + 60_000)} === Session Start | Agent: ${agent} ===\n${said}`,
    ],
    [`workspace/${id}-progress.md`, `# ${id} progress\n\n## Done\n\n- ${prose(number, 200)}\n`],
  ];
}

/** Each of these grows by appending. */
function* recordsOf(task) {
  const { id, agent, number } = task;
  const [started, ended, session] = [stamp(task.time + 60_000), stamp(task.time + 900_000), sessionOf(task)];
  const [day, month] = [ended.slice(0, 10), ended.slice(0, 7)];
  const cost = [ended, started, agent, 'work', id, 'claude-code', 'opus', 'exited', 90_000, 4000, 0.8, 0.8, session];
  yield [`records/spending/${day}.md`, `# Spending on ${day} (UTC)\n\n${SPENDING_HEAD}`, tableRow(cost)];
  yield [
    `queues/${agent}/archive/${month}.md`,
    `# Finished by ${agent}, ${month}\n`,
    `\n${asQueueEntry(task, 'completed')}`,
  ];
  const first = number - ((number - 1) % 500);
  const rows = filesOf(task).map(([path, text]) => [`\`${path}\``, hash('sha1', `blob ${text.length}\0${text}`)]);
  yield [
    `records/archived/${first}-${first + 499}.md`,
    '| file | blob |\n| --- | --- |\n',
    rows.map(tableRow).join(''),
  ];
}

function* finishedDay(tasks, records) {
  const queues = new Map(AGENTS.map((agent) => [agent, new Map()]));
  for (const task of tasks) {
    const { id, agent } = task;
    const steps = [
      ['queued', 0, `added for ${agent}`, `Highest-Task: ${task.number}\nActor: owner`],
      ['in-progress', 60_000, 'in-progress', `Step: ${id} in-progress\nActor: crewtab`],
      ['in-review', 900_000, 'in-review', `Step: ${id} in-review\nActor: agent`],
      ['completed', 960_000, 'completed', `Step: ${id} completed\nActor: crewtab`],
    ];
    for (const [status, later, what, trailers] of steps) {
      const queue = queues.get(agent).set(id, asQueueEntry(task, status));
      const author = status === 'queued' ? 'Owner' : agent;
      const message = `${id}: ${what} (${author})\n\nTask: ${id}\n${trailers}\n`;
      yield { author, time: task.time + later, message, files: [[queuePath(agent), [...queue.values()].join('\n')]] };
    }
  }
  const [left, time] = [tasks.flatMap(filesOf), tasks.at(-1).time + 999_000];
  yield { author: 'morgan', time, message: 'sessions ended (morgan)\n\nActor: crewtab\n', files: left };
  const files = new Map([...AGENTS.map((agent) => [queuePath(agent), '']), ...left.map(([path]) => [path, null])]);
  for (const [path, head, entry] of tasks.flatMap((task) => [...recordsOf(task)])) {
    records.set(path, (records.get(path) ?? head) + entry);
    files.set(path, records.get(path));
  }
  const trailers = tasks.map(({ id }) => `Task: ${id}\n`).join('');
  const message = `${tasks[0].id} and ${tasks.length - 1} more: archived (morgan)\n\n${trailers}Actor: crewtab\n`;
  yield { author: 'morgan', time, message, files: [...files] };
}

export function* teamHistory(tasks) {
  const roles = AGENTS.map((agent) => [`agents/${agent}.md`, `---\nname: ${agent}\n---\n${prose(1, 1500)}\n`]);
  yield { author: 'Owner', time: tasks[0].time, message: 'Start\n', files: [['crewtab.yaml', SETTINGS], ...roles] };
  const finished = tasks.filter((task) => task.finished);
  const records = new Map();
  for (let at = 0; at < finished.length; at += PER_DAY) yield* finishedDay(finished.slice(at, at + PER_DAY), records);

  const open = tasks.slice(finished.length);
  for (const agent of AGENTS) {
    const own = open.filter((task) => task.agent === agent);
    const trailers = own.map(({ id }) => `Task: ${id}\n`).join('');
    yield {
      author: 'Owner',
      time: open[0].time,
      message: `imported for ${agent} (Owner)\n\n${trailers}Highest-Task: ${tasks.length}\nActor: owner\n`,
      files: [[queuePath(agent), own.map((task) => asQueueEntry(task, 'queued')).join('\n')]],
    };
  }
}
