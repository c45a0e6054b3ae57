// What a transition writes to an agent's memory, in its own commit.
import { bullet } from '../../format/sections.ts';
import { dayOf, type Lesson, openMemory, remember, saveMemory } from '../../store/records/memory-file.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';

/** A memory file that cannot be written holds up no task. The commit's message says the same things. */
function ifWritable(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

export function note(tx: Transaction, agent: string, lesson: Lesson): void {
  ifWritable(() => remember(tx, agent, lesson));
}

type Stage = 'submitted' | 'completed';

function sessionLine({ id, title, summary }: Task, what: Stage): string {
  return `${id} ${what}: ${oneLine(title, 100)}${summary ? ` — ${oneLine(summary, 200)}` : ''}`;
}

/** A task has one line, which says where it last got to. The line of its last submission is made again from `before`. */
export function logSession(tx: Transaction, task: Task, what: Stage, now: number, before: Task = task): void {
  const [last = ''] = bullet(sessionLine(before, 'submitted'));
  note(tx, task.agent, {
    section: 'Session log',
    text: sessionLine(task, what),
    now,
    replaces: (old) => `-${old.slice(dayOf(now).length)}` === last,
  });
}

export function markOldMemory(tx: Transaction, agent: string, now: number): void {
  const pieces = openMemory(tx, agent, now);
  if (pieces.some(({ kind }) => kind === 'entry')) ifWritable(() => saveMemory(tx, agent, pieces, now));
}
