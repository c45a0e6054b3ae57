import { crossCheck, type FieldProblem } from '../../schedule/cross-check.ts';
import { unreadFollowUps } from '../../schedule/unread-follow-ups.ts';
import type { StatusOf } from '../../task/dependencies.ts';
import type { Problem } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import type { Archives } from '../files/archive-index.ts';
import type { Draft } from '../files/draft.ts';
import { archiveFolder, queuePath } from '../files/layout.ts';
import type { QueueFiles } from '../files/queue-files.ts';
import type { Team } from './team.ts';

/** Every queue, read together. */
export interface Board extends Archives {
  /** The tasks in the live queues that could be read, by agent and then in file order. */
  tasks: Task[];
  byId: Map<string, Task>;
  /** Tasks that exist but cannot be read or written: a bad value, a doubled ID. */
  unusable: Set<string>;
  /** Tasks that crewtab neither starts nor stops, until an error is mended. */
  faulty: Set<string>;
  /** For each agent whose whole queue cannot be trusted now, the reason. */
  unreadable: Map<string, string>;
  /** The agents whose queues have a task with no number yet. */
  unnumbered: string[];
  problems: FieldProblem[];
  /** Those of the problems that are about work which was typed, but which nobody will be given. */
  ignored: Problem[];
  highestId: number;
  statusOf: StatusOf;
}

export function queueAgents(team: Team, files: Draft): string[] {
  return [...new Set([...team.settings.agents, ...files.list('queues').filter((name) => !name.startsWith('.'))])];
}

/** `distrusted` has the reason for each queue whose latest save could not be accepted. */
export async function readBoard(
  team: Team,
  files: Draft,
  queues: QueueFiles,
  distrusted: Map<string, string>,
): Promise<Board> {
  const agents = queueAgents(team, files);
  const places = agents.flatMap((agent) =>
    files
      .list(archiveFolder(agent))
      .filter((name) => /^[^.].*\.md$/.test(name))
      .map((name) => ({ agent, path: `${archiveFolder(agent)}/${name}` })),
  );
  const { archives, archiveOf } = await queues.archives.read(places);
  const live = await Promise.all(
    agents.map(async (agent) => ({ agent, ...(await queues.parse({ agent, path: queuePath(agent) })) })),
  );

  const readable = live.flatMap((queue) => queue.tasks);
  const broken = live.flatMap((queue) => queue.unusable.map((task) => ({ ...task, path: queuePath(queue.agent) })));
  const checked = crossCheck(readable, broken, (id) => archiveOf(id)?.archive.path ?? null, team.settings);
  const unusable = new Set([...broken.map(({ id }) => id), ...checked.doubled]);
  const tasks = readable.filter(({ id }) => !unusable.has(id));
  const byId = new Map(tasks.map((task) => [task.id, task]));

  const unreadable = new Map(distrusted);
  for (const queue of live) if (queue.unreadable !== null) unreadable.set(queue.agent, queue.unreadable);
  const distrust = [...distrusted].map(
    ([agent, message]): Problem => ({
      path: queuePath(agent),
      line: 1,
      column: 1,
      message,
      help: [],
      severity: 'error',
    }),
  );
  const faulty = new Set([
    ...checked.faulty,
    ...tasks.filter(({ agent }) => unreadable.has(agent)).map(({ id }) => id),
  ]);
  const followUps = unreadFollowUps(tasks, team);
  return {
    tasks,
    byId,
    unusable,
    faulty,
    unreadable,
    unnumbered: live.filter((queue) => queue.unnumbered > 0 && !unreadable.has(queue.agent)).map(({ agent }) => agent),
    archives,
    archiveOf,
    problems: [
      ...distrust,
      ...[...live, ...archives].flatMap(({ problems }) => problems),
      ...checked.problems,
      ...followUps,
    ],
    ignored: [...live.flatMap(({ ignored }) => ignored), ...followUps],
    highestId: Math.max(0, ...[...live, ...archives].map(({ highestId }) => highestId)),
    statusOf: (id) => {
      const task = byId.get(id);
      if (task !== undefined) return unreadable.has(task.agent) ? null : task.status;
      return unusable.has(id) ? null : (archiveOf(id)?.status ?? null);
    },
  };
}
