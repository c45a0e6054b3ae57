// Where a task's work is kept: its branch in the project, and its checkout on this machine.
import { join } from 'node:path';
import { openRepository, type Project } from '../../forge/project.ts';
import { type Change, changeAt, readBranch, type Saving, setAside, type TaskBranch } from '../../forge/task-branch.ts';
import { tryGit } from '../../os/git.ts';
import { agentIdentity } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { readWorkId } from '../../task/work-id.ts';
import { WORKTREES } from '../files/layout.ts';

export const taskBranch = (id: string): string => `crewtab/${id}`;

export function checkoutFolder(root: string, project: string, name: string): string {
  return join(root, WORKTREES, encodeURIComponent(project), name);
}

export function workMessage(id: string, title: string): string {
  return `${id}: ${oneLine(title, 100)}\n\nTask: ${id}\n`;
}

const beginnings = new Map<string, Promise<string | null>>();

/** A task that was typed with no date is no older than its team. */
function teamBegan(root: string): Promise<string | null> {
  const ask = async (): Promise<string | null> =>
    (await tryGit(root, ['log', '--max-parents=0', '--format=%aI'])).stdout.trim().split('\n').at(-1) || null;
  const began = beginnings.get(root) ?? ask();
  beginnings.set(root, began);
  return began;
}

export async function branchOf(root: string, task: Task): Promise<TaskBranch> {
  const { keptUnder, mark } = readWorkId(task);
  return { name: taskBranch(keptUnder), workId: mark, createdAt: task.createdAt ?? (await teamBegan(root)) };
}

export async function savingOf(root: string, task: Task): Promise<Saving> {
  const { keptUnder } = readWorkId(task);
  if (keptUnder !== task.id) {
    throw new Refusal(`${task.id} was ${keptUnder}, and its work could not be moved to the new ID`, [
      `Call it ${keptUnder} again, or give it an ID that no task has had.`,
    ]);
  }
  const [author, message] = [agentIdentity(task.agent), workMessage(task.id, task.title)];
  return { branch: await branchOf(root, task), author, message };
}

/** The task's work as it was last saved. Null if it has no branch of its own. */
export async function changeOf(root: string, project: Project, task: Task): Promise<Change | null> {
  return (await readBranch(await openRepository(project), await branchOf(root, task))).change;
}

/** What a verdict is recorded for, even if the branch has moved since. */
export async function checkedChange(root: string, project: Project, task: Task): Promise<Change> {
  const [repository, branch] = await Promise.all([openRepository(project), branchOf(root, task)]);
  const commit = task.commit === null || task.commit === NO_COMMIT ? repository.tip : task.commit;
  const { change } = await readBranch(repository, branch);
  return change?.commit === commit ? change : changeAt(repository, branch, commit);
}

/** Frees the branch's name for whoever takes the task. A session does this by itself. */
export async function setAsideEarlierBranch(root: string, project: Project, task: Task): Promise<void> {
  const [repository, branch] = await Promise.all([openRepository(project), branchOf(root, task)]);
  await setAside(repository, branch.name, await readBranch(repository, branch));
}
