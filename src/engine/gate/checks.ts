import * as z from 'zod/mini';
import { changedFiles } from '../../forge/changed-files.ts';
import { findHooks } from '../../forge/find-hooks.ts';
import type { ReadyMerge } from '../../forge/local.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { commitTree } from '../../forge/project-git.ts';
import type { Draft } from '../../forge/sign.ts';
import { type ChecksJob, hookCommand, type Results } from '../../job/job.ts';
import type { CheckFailure } from '../../schedule/gate.ts';
import { hashOf } from '../../store/files/cache.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { checkedNote } from '../../store/local/task-notes.ts';
import { taskBranch } from '../../store/read/task-work.ts';
import type { Team } from '../../store/read/team.ts';
import type { Task } from '../../task/task.ts';
import { allowanceOf, authorOf } from '../session/job-parts.ts';
import { runJob } from '../session/run-job.ts';
import type { Supervision } from '../session/supervision.ts';
import { amendedTree, hookFault, wordingOf } from './customs.ts';
import { harmIn } from './screen.ts';

export type CheckResult = { kind: 'passed'; output: string } | CheckFailure | { kind: 'stopped' };

export const NOTHING_TO_CHECK: CheckResult = { kind: 'passed', output: '' };

const passedSchema = z.object({
  tree: z.string(),
  checks: z.array(z.string()),
  output: z._default(z.string(), ''),
  /** A hash of the hooks and of the message that they saw, and what they made of the commit. */
  hooks: z.optional(z.object({ saw: z.string(), message: z.string(), patch: z.string() })),
});
type Passed = z.infer<typeof passedSchema>;

/** The pass of today's checks on this very code, if there is one. */
export function passOf(root: string, project: Project, id: string, tree: string): Passed | null {
  const passed = readNote(root, checkedNote(id), passedSchema);
  return passed?.tree === tree && passed.checks.join('\0') === project.checks.join('\0') ? passed : null;
}

/** The commit to land: the merge, with what the hooks made of its files and its message. */
export async function draftOf(team: Team, task: Task, project: Project, { base, tree }: ReadyMerge): Promise<Draft> {
  const wording = await wordingOf(team, project, task);
  const { message, patch } = passOf(team.root, project, task.id, tree)?.hooks ?? { ...wording, patch: '' };
  return { ...wording, message, parents: [base], tree: await amendedTree(project, tree, patch) };
}

type Check = (
  commit: string,
  steps: Partial<Pick<ChecksJob, 'setup' | 'hooks' | 'commands'>>,
) => Promise<Results['checks']>;
type Failure = Extract<Results['checks'], { ok: false }>;

/** Tries what failed on the branch alone, to see whose fault it is. */
async function blame(
  check: Check,
  project: Project,
  base: string,
  hooks: ChecksJob['hooks'],
  failure: Failure,
): Promise<CheckResult> {
  const { command, output } = failure;
  const upTo = (commands: string[]): string[] => commands.slice(0, commands.indexOf(command) + 1);
  const inSetup = project.setup.includes(command) ? { setup: upTo(project.setup) } : {};
  const steps =
    failure.hook && hooks ? { hooks: { ...hooks, fromBase: [] } } : { ...inSetup, commands: upTo(project.checks) };
  const onMain = await check(base, steps);
  if (!onMain.ok && onMain.stopped) return { kind: 'stopped' };
  if (onMain.ok || onMain.command !== command) return { kind: 'failed', command, output };
  if (!failure.hook) return { kind: 'fails-on-main', command, output };
  // A hook that runs the tests fails with them, and a paused project could not be mended.
  const plain = failure.hook === 'pre-commit' ? await check(base, { commands: project.checks }) : null;
  if (plain === null || plain.ok) throw hookFault(project, failure.hook, output);
  return plain.stopped ? { kind: 'stopped' } : { kind: 'fails-on-main', command: plain.command, output: plain.output };
}

/** Runs the hooks and the checks on what the branch would become, in a fresh checkout: nothing uncommitted can make them pass. */
export async function runChecks(
  run: Supervision<SessionOf<'gate'>>,
  team: Team,
  task: Task,
  project: Project,
  merge: ReadyMerge,
): Promise<CheckResult> {
  const { id } = task;
  const { base, candidate } = merge;
  const repository = await openRepository(project);
  const [found, wording] = await Promise.all([findHooks(repository, base, candidate), wordingOf(team, project, task)]);
  const hooks = found && { ...found, ...wording, base, branch: taskBranch(id) };
  const saw = found ? hashOf(JSON.stringify([found, wording])) : undefined;
  const earlier = passOf(team.root, project, id, merge.tree);
  if (earlier !== null && earlier.hooks?.saw === saw) return { kind: 'passed', output: earlier.output };

  const job = { task: id, project, author: authorOf(team, run.session.agent), ...allowanceOf(team) };
  const check: Check = async (commit, { setup = project.setup, hooks = null, commands = [] }) =>
    run.signal.aborted
      ? { ok: false, command: '', output: '', stopped: true }
      : runJob<'checks'>(run, team, { ...job, mode: 'checks', commit, setup, hooks, commands });
  let result: Results['checks'] = { ok: true, output: '' };
  if (hooks || project.checks.length > 0) result = await check(candidate, { hooks, commands: project.checks });
  const amended = result.ok ? result.hooks : undefined;
  if (amended?.patch) {
    const { git } = repository;
    const tree = await amendedTree(project, merge.tree, amended.patch);
    const trees = { git, from: base, to: tree };
    const harm = await harmIn(team, trees, await changedFiles(trees));
    if (harm !== null)
      return {
        kind: 'failed',
        command: hookCommand('pre-commit'),
        output: `With what the hook wrote: ${harm.headline}`,
      };
    const rewritten = await commitTree(git, tree, [base], wording.author, amended.message);
    if (project.checks.length > 0) result = await check(rewritten, { commands: project.checks });
  }
  if (!result.ok) return result.stopped ? { kind: 'stopped' } : blame(check, project, base, hooks, result);
  const { output } = result;
  writeNote(team.root, checkedNote(id), {
    tree: merge.tree,
    checks: project.checks,
    output,
    hooks: amended && { ...amended, saw },
  });
  return { kind: 'passed', output };
}
