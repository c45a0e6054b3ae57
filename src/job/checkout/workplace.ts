// Where a task's agent works, from one session to the next.
import { existsSync, mkdirSync } from 'node:fs';
import { checkProject } from '../../forge/project.ts';
import { catchUp, openWorktree, saveWork, treeOf } from '../../forge/worktree.ts';
import { agentIdentity } from '../../task/actor.ts';
import type { Machine, SavedWork, Unprepared, WorkJob } from '../job.ts';
import { fingerprint } from '../output-folder.ts';

export interface Workplace {
  cwd: string;
  /** The top of the checkout, if the task has a project. */
  checkout?: string;
  /** What only the checkout could tell the agent, as sections that end its prompt. */
  findings: string[];
}

export async function openWorkplace(
  { project, task, branch, agent }: WorkJob,
  machine: Machine,
): Promise<Workplace | Unprepared> {
  if (project === null) {
    const cwd = machine.outputFolder(task);
    mkdirSync(cwd, { recursive: true });
    return { cwd, findings: [] };
  }
  const reason = await checkProject(project);
  if (reason !== null) return { kind: 'unprepared', ofProject: true, reason, output: '' };
  const checkout = machine.checkoutFolder(project.name, task);
  const { cwd } = await openWorktree(project, checkout, branch);
  const conflicts = await catchUp(project, checkout, agentIdentity(agent.role.name));
  const finding = `# Conflicts\n\n${project.branch} was merged into your worktree. Resolve the conflict markers in: ${conflicts.join(', ')}\n`;
  return { cwd, checkout, findings: conflicts.length > 0 ? [finding] : [] };
}

/** Changes when the work does. */
export async function stateOf({ cwd, checkout }: Workplace): Promise<string> {
  return checkout === undefined ? fingerprint(cwd) : treeOf(checkout);
}

/** None of the session's processes may be alive. */
export async function saveWorkplace(
  { branch, agent, message }: WorkJob,
  { checkout }: Workplace,
): Promise<SavedWork | null> {
  if (checkout === undefined || !existsSync(checkout)) return null;
  return saveWork(checkout, branch, agentIdentity(agent.role.name), message);
}
