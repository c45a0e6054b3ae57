import type { SessionOf } from '../../store/local/sessions.ts';
import type { Team } from '../../store/read/team.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Task } from '../../task/task.ts';
import type { Supervision } from '../session/supervision.ts';

/** `again`: something has moved, to code that the checks have not seen. */
export type Round = 'again' | 'over';

/** One round of a task's pass through the gate. */
export interface Pass {
  run: Supervision<SessionOf<'gate'>>;
  team: Team;
  /** As it was when the round began. */
  task: Task;
  /** Runs `step` under the lock, on the task as it is then, unless it has left the gate. */
  locked<const T>(step: (tx: Transaction, task: Task, now: number) => Promise<T>): Promise<T | 'over'>;
}
