import { CannotCommit } from '../store/git/commit.ts';
import type { Transaction } from '../store/write/transaction.ts';
import { Refusal } from '../task/problem.ts';
import type { Runtime } from './runtime.ts';

/**
 * One step of many, so that a task which cannot be written holds up no other. False if it was refused. A commit that
 * fails would fail for all, so that is passed on.
 */
export async function isolated(
  runtime: Runtime,
  tx: Transaction,
  failure: string,
  step: () => Promise<void>,
): Promise<boolean> {
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof CannotCommit) throw error;
    runtime.warn(`${failure}: ${error.message}`);
    await tx.discard();
    return false;
  }
}
