// No session reads its agent's inbox for work that is submitted, but that work does not merge over a comment.
import type { Transaction } from '../../store/write/transaction.ts';
import { isGoal } from '../../task/goal.ts';
import { readTaskId, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';

/** Blocked work that was submitted goes back to the gate, and not to its author. */
const awaitsMerge = (task: Task): boolean =>
  !isGoal(task) &&
  (task.status === 'in-review' || (task.status === 'blocked' && (task.commit ?? task.waiting) !== null));

export const tasksNamedIn = (text: string): string[] =>
  [...text.matchAll(/\btask[ _#-]*\d+/gi)].flatMap(([spelling]) => readTaskId(spelling) ?? []);

/** The owner's words become a comment on the submissions that they are `about`. Returns the agent's other ones. */
export async function commentOnSubmitted(
  tx: Transaction,
  agent: string,
  about: string[],
  { by, text, now }: { by: string; text: string; now: number },
): Promise<string[]> {
  const submitted = tx.board.tasks.filter((task) => task.agent === agent && awaitsMerge(task)).map(({ id }) => id);
  for (const id of submitted)
    if (about.includes(id) && !tx.board.faulty.has(id)) await tx.comment(id, { at: timestamp(now), by, text });
  return submitted.filter((id) => !about.includes(id));
}
