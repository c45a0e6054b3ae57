// A task whose ID was retyped takes its work along, before any session looks for it.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { openRepository } from '../../forge/project.ts';
import { renameBranch } from '../../forge/task-branch.ts';
import { moveCheckout } from '../../job/checkout/remove.ts';
import { changedOutput } from '../../job/output-folder.ts';
import { checkpointPath, feedbackPath, outputFolder } from '../../store/files/layout.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { checkoutFolder, taskBranch } from '../../store/read/task-work.ts';
import { teamRedactor } from '../../store/read/team.ts';
import { anyTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import { readWorkId, workIdOf } from '../../task/work-id.ts';

/** Safe to repeat. It overwrites nothing. */
async function moveWork(tx: Transaction, task: Task, from: string): Promise<void> {
  const { root } = tx.team;
  const project = await localProjectFor(tx.team, task);
  if (project !== null) {
    await renameBranch(await openRepository(project), taskBranch(from), taskBranch(task.id));
    moveCheckout(checkoutFolder(root, project.name, from), checkoutFolder(root, project.name, task.id));
  }
  const [was, is] = [outputFolder(from), outputFolder(task.id)];
  if (existsSync(join(root, was))) renameSync(join(root, was), join(root, is));
  for (const folder of [was, is]) tx.include((await changedOutput(root, folder, teamRedactor(root))).commit);
  for (const pathOf of [checkpointPath, feedbackPath]) {
    const text = tx.files.read(pathOf(from));
    if (text === null || tx.files.read(pathOf(task.id)) !== null) continue;
    tx.files.write(pathOf(task.id), text);
    tx.files.write(pathOf(from), null);
  }
}

/** If the work cannot be moved, the Work ID stays as it is, and the task's session says so. */
export async function followNewId(tx: Transaction, task: Task): Promise<Task> {
  const { keptUnder, mark } = readWorkId(task);
  if (keptUnder === task.id || mark === null) return task;
  const isCopy = tx.board.statusOf(keptUnder) !== null && (await anyTask(tx, keptUnder)).workId === task.workId;
  try {
    if (!isCopy) await moveWork(tx, task, keptUnder);
  } catch {
    return task;
  }
  const followed = await tx.update(task.id, { workId: isCopy ? workIdOf(task.id) : workIdOf(task.id, mark) });
  const what = isCopy ? `is a copy of ${keptUnder}, without its work` : `takes over the work of ${keptUnder}`;
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what });
  return followed;
}
