import * as z from 'zod/mini';
import { reviewerFor } from '../../rules/tasks/move.ts';
import { stage } from '../../schedule/ready-tasks.ts';
import { isAlive, listSessions, type Session } from '../../store/local/sessions.ts';
import { archivedTasks, openView } from '../../store/read/view.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { isGoal, type Progress, progressOf } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { isFinished, STATUSES, type Status, type Task } from '../../task/task.ts';
import { command } from '../command.ts';
import { name, optional } from '../inputs.ts';
import { findTasks } from './find-tasks.ts';

export interface Card extends Pick<Task, 'id' | 'title' | 'status' | 'priority' | 'claimedBy'> {
  /** The kind of session that is alive on it. */
  running: Session['mode'] | null;
  escalated: boolean;
  returned: boolean;
  reviewer: string | null;
  waitsOn: string[];
  /** Null unless it is a goal. */
  progress: Progress | null;
}

export interface Lane {
  agent: string;
  /** `count` is of all that match, and `cards` are the first of them. */
  cells: { status: Status; count: number; cards: Card[] }[];
}

export interface Lanes {
  lanes: Lane[];
}

function inOrder(a: Task, b: Task): number {
  if (!isFinished(a)) return stage(a) - stage(b) || a.priority - b.priority;
  const [first, second] = [a.completedAt ?? '', b.completedAt ?? ''];
  return first === second ? 0 : first < second ? 1 : -1;
}

export const lanes = command({
  name: 'board',
  summary: "Each agent's tasks by status: how many, and the first few",
  callers: 'anyone',
  input: z.strictObject({
    agent: optional(name, "Only this agent's"),
    status: optional(z.enum(STATUSES), 'Only those with this status'),
    search: optional(z.string().check(z.maxLength(200)), 'Words to find in the ID, title, description or criteria'),
    limit: optional(z.int().check(z.positive(), z.maximum(1000)), 'How many of each agent and status (default 3)'),
  }),
  async run({ root }, { agent, status, search = '', limit = 3 }): Promise<Lanes> {
    const view = await openView(root);
    const { board, team } = view;
    const reachesArchives = status === undefined ? search.trim() !== '' : isFinished({ status });
    const tasks = [...board.tasks, ...(reachesArchives ? await archivedTasks(view) : [])];
    const inTitle = findTasks(tasks, search);
    const found = [...inTitle.keys()];
    const bestFirst = (a: Task, b: Task): number => (inTitle.get(b) ?? 0) - (inTitle.get(a) ?? 0) || inOrder(a, b);
    const alive = listSessions(root).filter((session) => isAlive(root, session));
    const cardOf = (task: Task): Card => ({
      id: task.id,
      title: oneLine(task.title, 200),
      status: task.status,
      priority: task.priority,
      claimedBy: task.status === 'in-progress' ? task.claimedBy : null,
      running: alive.find((session) => session.task === task.id)?.mode ?? null,
      escalated: task.status === 'blocked' && task.blockedReason !== null,
      returned: task.status === 'queued' && task.returned !== null,
      reviewer: task.status === 'in-review' && task.commit && !task.approvedBy ? reviewerFor(view, task) : null,
      waitsOn: isFinished(task) ? [] : unmetDependencies(task, board.statusOf),
      progress: isGoal(task) ? progressOf(task, board) : null,
    });
    const laneOf = (owner: string): Lane => ({
      agent: owner,
      cells: (status === undefined ? STATUSES : [status]).map((status) => {
        const own = found.filter((task) => task.agent === owner && task.status === status).sort(bestFirst);
        return { status, count: own.length, cards: own.slice(0, limit).map(cardOf) };
      }),
    });
    const agents = [...new Set([...team.settings.agents, ...tasks.map((task) => task.agent)])];
    return { lanes: agents.filter((each) => each === (agent ?? each)).map(laneOf) };
  },
});
