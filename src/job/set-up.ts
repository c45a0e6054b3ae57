import { statSync } from 'node:fs';
import { join } from 'node:path';
import { changedPaths } from '../forge/changes.ts';
import { branchTip } from '../forge/worktree.ts';
import { requireWorktree } from '../forge/worktree-links.ts';
import { readText, writeAtomically } from '../os/files.ts';
import type { Workplace } from './checkout/workplace.ts';
import { fenceFor } from './fence.ts';
import type { Surroundings, Unprepared, WorkJob } from './job.ts';
import { runProjectCommands } from './project-commands.ts';

/** Runs the project's setup, once in a checkout's life. Null if the agent can start. */
export async function setUp(
  { project, branch, setup }: WorkJob,
  around: Surroundings,
  { cwd, checkout }: Workplace,
): Promise<Unprepared | null> {
  if (project === null || checkout === undefined || project.setup.length === 0) return null;
  const { machine, supervisor } = around;
  const record = join(requireWorktree(checkout).gitDir, 'crewtab-set-up');
  // The link file is as old as the worktree, so a worktree that was made again is set up again.
  const made = String(statSync(join(checkout, '.git')).mtimeMs);
  if (readText(record) === made) return null;
  const commands = project.setup;
  supervisor.onEvent({ type: 'setup', commands });
  // A worktree that is made again holds an agent's unreviewed code, and setup may run that.
  const tip = await branchTip(project, branch);
  const untouched = tip === null || (await changedPaths(project, tip)).length === 0;
  const fence = untouched ? [] : await fenceFor(setup.author, machine, project, checkout);
  const result = await runProjectCommands({ ...setup, commands }, around, { cwd, fence, from: machine.shellEnv });
  if (!result.ok) {
    // With changes of its own, the task may be what broke it.
    const reason = `The setup command "${result.command}" failed: `;
    return { kind: 'unprepared', ofProject: untouched, reason, output: result.output };
  }
  writeAtomically(record, made);
  return null;
}
