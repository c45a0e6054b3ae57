// A task's Verify commands at the gate: after the checks, on each tree that might land it.
import type { ReadyMerge } from '../../forge/local.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { commitTree } from '../../forge/project-git.ts';
import { baseWithTests } from '../../forge/tests-only.ts';
import type { Results, VerifyJob } from '../../job/job.ts';
import { recordFeedback } from '../../rules/tasks/send-back.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine, tailOf } from '../../task/notices.ts';
import { type Before, describeResult, isVerified, verifiedItem } from '../../task/verify.ts';
import { allowanceOf, authorOf } from '../session/job-parts.ts';
import { runJob } from '../session/run-job.ts';
import { type Failure, PORT_TAKEN, type Run, runOnce, runUntilSure, takeShares } from './check-runs.ts';
import { noteVerified, readChecked } from './checked-trees.ts';
import { type CheckResult, draftOf } from './checks.ts';
import type { Pass } from './pass.ts';
import type { Submission } from './submission.ts';

const OUTPUT_SHOWN: number = 4000;

const failuresIn = ({ setup, each }: Results['verify']): Failure[] =>
  [setup, ...each].flatMap((one) => (one.ok ? [] : one));

async function runEach(pass: Pass, code: VerifyJob['code'], alone: boolean = false): Promise<Results['verify']> {
  const { run, team, task } = pass;
  const job = { task: task.id, code, commands: task.verify, author: authorOf(team, task.agent), ...allowanceOf(team) };
  const shares = code ? await takeShares(pass, code.project, alone) : [];
  const result = await runJob<'verify'>(run, team, { ...job, mode: 'verify' }).finally(() => {
    for (const share of shares) share.release();
  });
  // Another run's port must not pass for proof.
  const wasHindered = code && !alone && failuresIn(result).some(({ output }) => PORT_TAKEN.test(output));
  return wasHindered ? runEach(pass, code, true) : result;
}

/** Those that have yet to pass on a tree that has passed the checks, and the failure that one of them has met there. */
export function unverifiedOn(
  root: string,
  project: Project,
  tree: string,
  commands: string[],
): { left: string[]; failure: Failure | null } {
  const own = [...new Set(commands)].filter((command) => !project.checks.includes(command));
  const known = own.map((command) => readChecked(root, project, tree, command));
  const met = known.find((each) => each?.failed);
  return {
    left: own.filter((_, at) => known[at]?.failed !== null),
    failure: met?.failed ? { ok: false, command: met.failed, output: met.output, stopped: false } : null,
  };
}

/** No command runs again on a tree where it has passed. */
export async function verifyTree(
  pass: Pass,
  project: Project,
  { tree, commit }: { tree: string; commit: string },
  commands: string[],
  alone: boolean = false,
): Promise<Run> {
  const { root } = pass.team;
  const { left } = unverifiedOn(root, project, tree, commands);
  if (left.length === 0) return { ok: true, output: '' };
  const result = await runOnce(pass, project, commit, { commands: left }, alone);
  if (!result.ok && result.stopped) return result;
  // A failed setup is kept as the first command's.
  const failedAt = result.ok ? left.length : Math.max(0, left.indexOf(result.command));
  for (const [at, command] of left.slice(0, failedAt + 1).entries()) {
    const failure = !result.ok && at === failedAt && { failed: result.command, output: result.output };
    noteVerified(root, project, tree, command, { at: Date.now(), failed: null, output: '', ...failure });
  }
  return result;
}

/** On the merge as the hooks have left it. */
async function runOnMerge(pass: Pass, project: Project, merge: ReadyMerge): Promise<Run> {
  const { team, task } = pass;
  const { tree, parents, author, message } = await draftOf(team, task, project, merge);
  const commit =
    tree === merge.tree
      ? merge.candidate
      : await commitTree((await openRepository(project)).git, tree, parents, author, message);
  const attempt = (alone: boolean): Promise<Run> => verifyTree(pass, project, { tree, commit }, task.verify, alone);
  const result = await runUntilSure(
    pass,
    project,
    attempt,
    unverifiedOn(team.root, project, tree, task.verify).failure,
  );
  // If this tree comes back, whatever made it fail may have been mended, and a pass then is no flake.
  for (const command of unverifiedOn(team.root, project, tree, task.verify).left)
    noteVerified(team.root, project, tree, command, null);
  return result;
}

/** With nothing to merge, the work is the project's branch as it is, or the task's own folder. */
async function runWithWork(pass: Pass, project: Project | null, merge: ReadyMerge | null): Promise<Run> {
  if (project === null) return failuresIn(await runEach(pass, null))[0] ?? { ok: true, output: '' };
  if (merge !== null) return runOnMerge(pass, project, merge);
  const { tip } = await openRepository(project);
  return runUntilSure(pass, project, (alone) => runOnce(pass, project, tip, { commands: pass.task.verify }, alone));
}

interface WithoutWork {
  /** For each command. One that has none is unknown. */
  befores: Before[];
  detail: string[];
}

async function runWithoutWork(pass: Pass, project: Project | null, merge: ReadyMerge | null): Promise<WithoutWork> {
  if (project === null) return { befores: [], detail: [] };
  if (merge === null) return { befores: pass.task.verify.map(() => 'passed'), detail: ['The work changes no file.'] };
  const { commit, tests } = await baseWithTests(project, merge);
  const result = await runEach(pass, { project, commit });
  const failures = failuresIn(result);
  const added = tests.length > 0 ? `plus only ${oneLine(tests.join(', '), 1000)}` : 'as the change has no test file';
  return {
    befores: result.each.map(({ ok }) => (ok ? 'passed' : 'failed')),
    detail: [
      `"Before" is ${merge.base.slice(0, 12)}, ${added}.`,
      ...failures.map(({ command, output }) => `Before: ${command}\n${tailOf(output, OUTPUT_SHOWN / failures.length)}`),
    ],
  };
}

/** Null if nothing is in the way: the task then says how each command ended without the work. */
export async function verifyWork(pass: Pass, work: Submission, merge: ReadyMerge | null): Promise<CheckResult | null> {
  const { run, task } = pass;
  const isSameWork = task.commit === null || task.commit === work.commit;
  const isProven = isVerified(task) && isSameWork;
  if (task.verify.length === 0 || (isProven && merge === null)) return null;
  const after = await runWithWork(pass, work.project, merge);
  if (run.signal.aborted) return { kind: 'stopped' };
  if (!after.ok) {
    const { command, output } = after;
    if (task.verify.includes(command)) return { kind: 'failed', command, output, ofVerify: true };
    return { kind: merge ? 'failed' : 'fails-on-main', command, output };
  }
  if (isProven) return null;
  const { befores, detail } = await runWithoutWork(pass, work.project, merge);
  if (run.signal.aborted) return { kind: 'stopped' };
  const results = task.verify.map((command, at) => ({ command, before: befores[at] ?? 'unknown' }));
  const body = results.map(describeResult).join('\n');
  await pass.locked(async (tx, { id, agent }, now) => {
    await tx.update(id, { verified: results.map(({ command, before }) => verifiedItem(command, before)) });
    recordFeedback(tx, id, { headline: 'Verify passed', detail: [body, ...detail].join('\n\n'), now });
    await tx.commit({ actor: crewtabFor(agent), task: id, what: 'Verify passed', body });
  });
  return null;
}
