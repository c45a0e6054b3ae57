// Where a task's agent works, from one session to the next: a checkout that is set up, or a plain folder.
import { mkdirSync } from 'node:fs';
import { branchName, checkProject } from '../forge/project.ts';
import { messageOf } from '../task/problem.ts';
import { findingsOf } from './checkout/findings.ts';
import { openCheckout } from './checkout/open.ts';
import type { Running, Unprepared, WorkJob } from './job.ts';
import { fingerprint } from './output-folder.ts';
import { setUp, setupFinding } from './set-up.ts';

export interface Workplace {
  cwd: string;
  /** The top of the checkout, if the task has a project. */
  checkout?: string;
  /** Changes when the work does. */
  tree: string;
  /** What only the checkout could tell the agent, as sections that end its prompt. */
  findings: string[];
}

export async function openWorkplace(
  { project, task, saving, setup }: WorkJob,
  around: Running,
): Promise<Workplace | Unprepared> {
  const { machine, supervisor } = around;
  if (project === null) {
    const cwd = machine.outputFolder(task);
    mkdirSync(cwd, { recursive: true });
    return { cwd, tree: fingerprint(cwd), findings: [] };
  }
  const dir = machine.checkoutFolder(project.name, task);
  const checkout = (await checkProject(project)) ?? (await openCheckout(project, dir, saving).catch(messageOf));
  if (typeof checkout === 'string') return { kind: 'unprepared', ofProject: true, reason: checkout, output: '' };
  const findings = findingsOf(checkout, branchName(project));
  const failure = await setUp(project, setup, around, checkout);
  if (failure !== null && (failure.ofProject || supervisor.signal.aborted)) return failure;
  // Its own work may be the cause, as a conflict in package.json is, and only its agent can mend that.
  if (failure !== null) findings.push(setupFinding(failure));
  await checkout.handOver(failure === null);
  return { cwd: checkout.cwd, checkout: dir, tree: checkout.change.tree, findings };
}
