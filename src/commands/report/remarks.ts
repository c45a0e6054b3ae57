import type { Question } from '../../store/records/owner-needs.ts';
import { oneLine } from '../../task/notices.ts';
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
export function remarksOn(tasks: Task[], recent: Set<string>, notes: Question[]): Remark[] {
  const concerned = tasks.filter((task) => !isFinished(task) || recent.has(task.id));
  const ofFields = KINDS.flatMap((kind) =>
    concerned.flatMap((task) => task[kind].map((text) => ({ kind, task: task.id, agent: task.agent, text }))),
  );
  // A note leaves "Needs you" when its task is finished, which may be before the owner is up.
  const lapsed = concerned.filter(isFinished).flatMap(({ id: task }) =>
    notes
      .filter((note) => note.task === task)
      .map(
        ({ id, from, text }): Remark => ({
          kind: 'noticed',
          task,
          agent: from,
          text: `${oneLine(text, 2000)} (${id}, unanswered)`,
        }),
      ),
  );
  return [...ofFields, ...lapsed];
}
