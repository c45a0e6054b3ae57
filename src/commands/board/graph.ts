import * as z from 'zod/mini';
import { openView } from '../../store/read/view.ts';
import { findLoops } from '../../task/dependencies.ts';
import { oneLine } from '../../task/notices.ts';
import { isFinished, type Status } from '../../task/task.ts';
import { command } from '../command.ts';

export interface GraphNode {
  id: string;
  /** Null for a task that is archived, unreadable or unknown. */
  title: string | null;
  agent: string | null;
  status: Status | null;
  /** Among the nodes. */
  dependsOn: string[];
}

export interface Graph {
  nodes: GraphNode[];
  /** Each as `[a, b, a]`. */
  loops: string[][];
  /** How many waiting tasks were left out. */
  more: number;
}

const MOST_NODES: number = 40;

export const graph = command({
  name: 'graph',
  summary: 'What waits on what: loops first, then the most urgent',
  callers: 'anyone',
  input: z.strictObject({}),
  async run({ root }): Promise<Graph> {
    const { board } = await openView(root);
    const loops = findLoops(board.tasks).slice(0, MOST_NODES);
    const waiting = board.tasks.filter((task) => !isFinished(task) && task.dependsOn.length > 0);
    const urgent = waiting.sort((a, b) => a.priority - b.priority).flatMap((task) => [task.id, ...task.dependsOn]);
    const shown = new Set([...new Set([...loops.flat(), ...urgent])].slice(0, MOST_NODES));
    const nodes = [...shown].map((id): GraphNode => {
      const task = board.byId.get(id);
      return {
        id,
        title: task ? oneLine(task.title, 100) : null,
        agent: task?.agent ?? null,
        status: board.statusOf(id),
        dependsOn: task && !isFinished(task) ? task.dependsOn.filter((other) => shown.has(other)) : [],
      };
    });
    return { nodes, loops, more: waiting.filter(({ id }) => !shown.has(id)).length };
  },
});
