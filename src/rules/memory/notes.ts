// What a transition writes to an agent's memory, in its own commit.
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

/** A task has one line, which says where it last got to. */
export function logSession(tx: Transaction, task: Task, what: 'submitted' | 'completed', now: number): void {
  const summary = task.summary ? ` — ${oneLine(task.summary, 200)}` : '';
  note(tx, task.agent, {
    section: 'Session log',
    text: `${task.id} ${what}: ${oneLine(task.title, 100)}${summary}`,
    now,
    replaces: (old) => old.startsWith(` ${task.id} submitted: `, dayOf(now).length),
  });
}

export function markOldMemory(tx: Transaction, agent: string, now: number): void {
  const pieces = openMemory(tx, agent, now);
  if (pieces.some(({ kind }) => kind === 'entry')) ifWritable(() => saveMemory(tx, agent, pieces, now));
}
