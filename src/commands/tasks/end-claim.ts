import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { WORKTREES } from '../../store/files/layout.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Task } from '../../task/task.ts';
import { change } from '../change.ts';
import type { Context } from '../command.ts';

function isTaken(root: string, id: string): boolean {
  const top = join(root, WORKTREES);
  return existsSync(top) && readdirSync(top).some((project) => existsSync(join(top, project, `${id}.taken`)));
}

/** A change that takes `id`, if any, out of the owner's hands. A folder from `take` is saved first, as by `release`. */
export async function changeEndingClaim(
  context: Context,
  id: string | null,
  decide: (tx: Transaction) => Promise<Task>,
): Promise<Task> {
  if (id === null || context.actor.kind !== 'owner' || !isTaken(context.root, id)) return change(context, decide);
  const taken = await (await import('./taken.ts')).saveTaken(context, id);
  const task = await change(context, decide);
  if (taken === null || task.claimedBy !== null) return task;
  await taken.putAway();
  context.warn(`${id} is no longer taken. Your changes are saved on its branch, and its folder is put away`);
  return task;
}
