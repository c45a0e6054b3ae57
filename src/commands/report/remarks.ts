import { isFinished, type Task } from '../../task/task.ts';

/** Each is a list among a task's fields. */
const KINDS = ['unverified', 'noticed'] as const;

export interface Remark {
  kind: (typeof KINDS)[number];
  task: string;
  agent: string;
  text: string;
}

/** On the open tasks, and on those of the others that are `recent`. */
export function remarksOn(tasks: Task[], recent: Set<string>): Remark[] {
  const concerned = tasks.filter((task) => !isFinished(task) || recent.has(task.id));
  return KINDS.flatMap((kind) =>
    concerned.flatMap((task) => task[kind].map((text) => ({ kind, task: task.id, agent: task.agent, text }))),
  );
}
