import { changedPaths } from '../../forge/changes.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { deleteBranch, readBranch } from '../../forge/task-branch.ts';
import { keepFiles, removeCheckout, removeUnsaved } from '../../job/checkout/remove.ts';
import { saveCheckout } from '../../job/checkout/save.ts';
import { writeDelivered } from '../../store/local/worker-notes.ts';
import { checkoutFolder, savingOf } from '../../store/read/task-work.ts';
import type { Task } from '../../task/task.ts';

/**
 * Saves a finished task's checkout and removes it. With `keptFrom`, the agent's files which no commit has stay on
 * disk for now. The branch goes only if the task is completed and all that is on it was merged.
 * `landed` is a commit that is known to be, though a hook may have rewritten its lines.
 */
export async function clearAway(
  root: string,
  project: Project,
  task: Task,
  keptFrom: number | null,
  landed: string | null = null,
): Promise<void> {
  const saving = await savingOf(root, task);
  const dir = checkoutFolder(root, project.name, task.id);
  const saved = await saveCheckout(project, dir, saving);
  if (saved !== null && keptFrom !== null) keepFiles(dir, [...saved.left.ignored, ...saved.left.submodules], keptFrom);
  await (saved === null ? removeUnsaved(dir) : removeCheckout(dir));
  writeDelivered(root, task.id, null);
  if (task.status !== 'completed') return;
  const repository = await openRepository(project);
  const branch = await readBranch(repository, saving.branch);
  const { change } = branch;
  if (change && (change.commit === landed || (await changedPaths(project, change)).length === 0))
    await deleteBranch(repository, saving.branch.name, branch);
}
