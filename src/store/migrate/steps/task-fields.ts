// Format 1 knew a loop by its Blocked Reason, a repair by its title, and a series by an entry of Next Tasks.
import { oneLine } from '../../../task/notices.ts';
import { Refusal } from '../../../task/problem.ts';
import type { Task, TaskChanges } from '../../../task/task.ts';
import { timestamp } from '../../../task/time.ts';
import type { Draft } from '../../files/draft.ts';
import { archiveFolder, queuePath } from '../../files/layout.ts';
import { loadQueueFormat } from '../../files/queue-files.ts';
import type { OldTeam, Step } from '../step.ts';

const LOOP = /^Dependency loop: (TASK-\d+) → ((?:TASK-\d+ → )*)\1$/;
const REPAIR = /^Mend (\S+): "(?:(.*)" fails on \S+|(.*)…)$/;
const NEXT_RUN = /^Next run of the series begun ([^\s,]+)(?:, due (\S+))? → (TASK-\d+)$/;
const SIGNS = /Dependency loop: |Mend \S+: \\?"|Next run of the series|A save by hand lacked/;
const KEPT: string = 'A save by hand lacked this task, and may have been of an old or partial copy.';

/** Only crewtab's exact words, on a block that it dated. Any other reason is a person's, and stays until they lift it. */
function loopOf({ id, status, blockedAt, blockedReason, loop }: Task): TaskChanges {
  const [, first, others = ''] = LOOP.exec(blockedReason ?? '') ?? [];
  if (first !== id || status !== 'blocked' || blockedAt === null || loop.length > 0) return {};
  return { loop: others.match(/TASK-\d+/g) ?? [id] };
}

function repairOf({ title, project, criteria, mends }: Task): TaskChanges {
  const [, name, whole] = REPAIR.exec(title) ?? [];
  // A long title was cut, but the criterion has the whole command.
  const command = whole ?? /^"(.*)" passes, and checks no less/s.exec(criteria[0] ?? '')?.[1];
  return name === project && command && mends === null ? { mends: oneLine(command, 500) } : {};
}

function seriesOf({ nextTasks }: Task): TaskChanges {
  const [, began, due, nextRun] = nextTasks.map((entry) => NEXT_RUN.exec(entry)).find(Boolean) ?? [];
  if (nextRun === undefined) return {};
  const time = (text: string = ''): string | null => (Date.parse(text) ? timestamp(Date.parse(text)) : null);
  const others = nextTasks.filter((entry) => !NEXT_RUN.test(entry));
  return { nextRun, seriesBegan: time(began), nextRunDue: time(due), nextTasks: others };
}

function doubtOf({ agent, blockedReason, keptIn }: Task): TaskChanges {
  return keptIn === null && blockedReason?.includes(KEPT) ? { keptIn: agent } : {};
}

function filesOf(files: Draft, agent: string): string[] {
  const archives = files.list(archiveFolder(agent)).filter((name) => /^[^.].*\.md$/.test(name));
  return [queuePath(agent), ...archives.map((name) => `${archiveFolder(agent)}/${name}`)];
}

async function convert({ files, queues }: OldTeam, agent: string, path: string): Promise<void> {
  for (const task of (await queues.parse({ agent, path })).tasks) {
    const changes = { ...loopOf(task), ...repairOf(task), ...seriesOf(task), ...doubtOf(task) };
    if (Object.keys(changes).length === 0) continue;
    const { updateTask } = await loadQueueFormat();
    try {
      files.write(path, updateTask(files.read(path) ?? '', task.id, changes, queues.blocksOf(path)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

export const taskFields: Step = {
  what: 'Loops, repairs and next runs are fields of their tasks',
  async edit(team): Promise<void> {
    const { files } = team;
    for (const agent of files.list('queues').filter((name) => !name.startsWith('.'))) {
      for (const path of filesOf(files, agent)) {
        if (SIGNS.test(files.peek(path) ?? '')) await convert(team, agent, path);
      }
    }
  },
};
