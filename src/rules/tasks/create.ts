import type { Transaction } from '../../store/write/transaction.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import type { NewTask, Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';

/** A new task is blocked from the start if a dependency is unfinished. */
export function createTask(tx: Transaction, agent: string, task: NewTask, now: number): Promise<Task> {
  const waits = unmetDependencies({ dependsOn: task.dependsOn ?? [] }, tx.board.statusOf).length > 0;
  return tx.add(agent, { ...task, status: waits ? 'blocked' : 'queued', createdAt: timestamp(now) });
}
