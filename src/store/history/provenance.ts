// What the team's history says about a task, where a field in its queue could simply have been typed.
import { git } from '../../os/git.ts';
import { agentIdentity } from '../../task/actor.ts';
import type { Task } from '../../task/task.ts';
import type { Transaction } from '../write/transaction.ts';

async function logOf(root: string, id: string, format: string): Promise<string[]> {
  const filter = [`--grep=^Task: ${id}$`];
  return (await git(root, ['log', ...filter, `--format=${format}`])).split('\n');
}

/** Every agent that has worked on the task. */
export async function authorsOf(root: string, id: string): Promise<string[]> {
  const worked = new RegExp(`^(\\S+) ${id}: (?:in-progress|resumed|checkpoint|in-review) \\(([\\w-]+)\\)`);
  return (await logOf(root, id, '%ae %s')).flatMap((line) => {
    const [, email, name] = worked.exec(line) ?? [];
    return name !== undefined && email === agentIdentity(name).email ? [name] : [];
  });
}

function approval({ id, commit, approvedBy }: Task): string {
  return `${id} ${commit?.slice(0, 12) ?? 'unchecked'} by ${approvedBy}`;
}

/** Puts the task's approval into the commit that gives it. */
export function vouchFor(tx: Transaction, task: Task): void {
  tx.addTrailer('Approved', approval(task));
}

/** Whether the task's approval is the latest that a command gave. */
export async function isVouchedFor(root: string, task: Task): Promise<boolean> {
  const approvals = await logOf(root, task.id, '%(trailers:key=Approved,valueonly)');
  return approvals.find(Boolean) === approval(task);
}
