// What an agent's triage has seen already, so that the same choice is not paid for twice.
import * as z from 'zod/mini';
import { hashOf } from '../../store/files/cache.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { inheritedPriorities } from '../../task/dependencies.ts';
import type { Task } from '../../task/task.ts';

const triagedSchema = z.object({ seen: z.array(z.string()), order: z.array(z.string()) });
const noteOf = (agent: string): string => `triage/${agent}`;

/** One for each of the agent's queued tasks. It changes with what triage is shown, the urgency of what waits included. */
export function marksOf(agent: string, tasks: Task[]): Map<string, string> {
  const priorities = inheritedPriorities(tasks);
  const mark = ({ id, title, description }: Task): string =>
    `${id} ${hashOf(JSON.stringify([priorities.get(id), title, description])).slice(0, 8)}`;
  const queued = tasks.filter((task) => task.agent === agent && task.status === 'queued');
  return new Map(queued.map((task) => [task.id, mark(task)]));
}

export function hasUntriaged(root: string, agent: string, marks: string[]): boolean {
  const seen = new Set(readNote(root, noteOf(agent), triagedSchema)?.seen);
  return marks.some((mark) => !seen.has(mark));
}

export function rememberTriaged(root: string, agent: string, seen: string[]): void {
  writeNote(root, noteOf(agent), { seen, order: [] });
}

export function rememberOrder(root: string, agent: string, order: string[]): void {
  writeNote(root, noteOf(agent), { seen: readNote(root, noteOf(agent), triagedSchema)?.seen ?? [], order });
}

/** The order that triage chose. It lapses once the agent has a task that triage did not see, or saw otherwise. */
export function triageOrder(root: string, agent: string, tasks: Task[]): string[] {
  const order = readNote(root, noteOf(agent), triagedSchema)?.order ?? [];
  return order.length === 0 || hasUntriaged(root, agent, [...marksOf(agent, tasks).values()]) ? [] : order;
}
