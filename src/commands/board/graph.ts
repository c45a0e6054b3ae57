import * as z from 'zod/mini';
import { openView } from '../../store/read/view.ts';
import { findLoops } from '../../task/dependencies.ts';
import { oneLine } from '../../task/notices.ts';
import { isFinished, type Status, type Task } from '../../task/task.ts';
import { command } from '../command.ts';

export interface GraphNode {
  id: string;
  /** Null for a task that is archived, unreadable or unknown. */
  title: string | null;
  agent: string | null;
  status: Status | null;
  /** Among the nodes. */
  dependsOn: string[];
  /** What else it waits on, for which there was no room. */
  alsoWaitsOn: string[];
}

export interface Graph {
  nodes: GraphNode[];
  /** Each as `[a, b, a]`. */
  loops: string[][];
  /** How many waiting tasks were left out. */
  more: number;
}

const MOST_NODES: number = 120;
/** The time that a layout takes grows with its arrows. No one task uses up more than a tenth of them. */
const MOST_ARROWS: number = 300;

const awaited = (task: Task | undefined): string[] =>
  task && !isFinished(task) ? [...new Set([...task.dependsOn, ...task.parts])] : [];

/** Each comes with all that it waits on, however far down, until the room is used up. */
function chooseShown(first: string[], byId: ReadonlyMap<string, Task>): Set<string> {
  const shown = new Set<string>();
  let arrows = 0;
  for (const start of first) {
    const reached = new Set([start]);
    for (const id of reached) {
      if (shown.has(id)) continue;
      if (shown.size >= MOST_NODES || arrows >= MOST_ARROWS) return shown;
      shown.add(id);
      const others = awaited(byId.get(id));
      arrows += Math.min(others.length, MOST_ARROWS / 10);
      for (const other of others) reached.add(other);
    }
  }
  return shown;
}

export const graph = command({
  name: 'graph',
  summary: 'What waits on what: loops first, then the most urgent',
  callers: 'anyone',
  input: z.strictObject({}),
  async run({ root }): Promise<Graph> {
    const { board } = await openView(root);
    const loops = findLoops(board.tasks).slice(0, MOST_NODES);
    const waiting = board.tasks.filter((task) => !isFinished(task) && task.dependsOn.length > 0);
    const urgent = waiting.sort((a, b) => a.priority - b.priority).map(({ id }) => id);
    const shown = chooseShown([...loops.flat(), ...urgent], board.byId);
    const nodes = [...shown].map((id): GraphNode => {
      const task = board.byId.get(id);
      return {
        id,
        title: task ? oneLine(task.title, 100) : null,
        agent: task?.agent ?? null,
        status: board.statusOf(id),
        dependsOn: awaited(task).filter((other) => shown.has(other)),
        alsoWaitsOn: awaited(task).filter((other) => !shown.has(other) && board.statusOf(other) !== 'completed'),
      };
    });
    return { nodes, loops, more: waiting.filter(({ id }) => !shown.has(id)).length };
  },
});
