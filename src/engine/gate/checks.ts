// The hooks and the checks on what a task's commit would make of the branch, and whose fault a failure is.
import * as z from 'zod/mini';
import { changedFiles } from '../../forge/changed-files.ts';
import { findHooks } from '../../forge/find-hooks.ts';
import type { ReadyMerge } from '../../forge/local.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { commitTree, treeOf } from '../../forge/project-git.ts';
import type { Draft } from '../../forge/sign.ts';
import { type HookStep, hookCommand } from '../../job/job.ts';
import type { CheckFailure } from '../../schedule/gate.ts';
import { hashOf } from '../../store/files/cache.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { checkedNote } from '../../store/local/task-notes.ts';
import { taskBranch } from '../../store/read/task-work.ts';
import type { Team } from '../../store/read/team.ts';
import type { Task } from '../../task/task.ts';
import { type Failure, type Run, runOnce, runUntilSure, type Steps } from './check-runs.ts';
import { lastPassAt, noteChecked, readChecked } from './checked-trees.ts';
import { amendedTree, hookFault, wordingOf } from './customs.ts';
import type { Pass } from './pass.ts';
import { harmIn } from './screen.ts';

/** `ran`: the submission itself has passed, though the branch may have moved since. */
export type CheckResult = { kind: 'passed'; output: string; ran?: true } | CheckFailure | { kind: 'stopped' };

export const NOTHING_TO_CHECK: CheckResult = { kind: 'passed', output: '' };

const trialSchema = z.object({
  /** The merge, before the hooks. */
  tree: z.string(),
  /** The checks that passed on what the hooks made of it. Null if only the hooks have run. */
  checks: z.nullable(z.array(z.string())),
  output: z._default(z.string(), ''),
  /** A hash of the hooks and of the message that they saw, and what they made of the commit. */
  hooks: z.optional(z.object({ saw: z.string(), message: z.string(), patch: z.string() })),
});
type Trial = z.infer<typeof trialSchema>;

function trialOf(root: string, id: string, tree: string): Trial | null {
  const trial = readNote(root, checkedNote(id), trialSchema);
  return trial?.tree === tree ? trial : null;
}

/** The pass of today's checks on this very code, if there is one. */
export function passOf(root: string, project: Project, id: string, tree: string): Trial | null {
  const trial = trialOf(root, id, tree);
  return trial?.checks?.join('\0') === project.checks.join('\0') ? trial : null;
}

/** The commit to land: the merge, with what the hooks made of its files and its message. */
export async function draftOf(team: Team, task: Task, project: Project, { base, tree }: ReadyMerge): Promise<Draft> {
  const wording = await wordingOf(team, project, task);
  const { message, patch } = trialOf(team.root, task.id, tree)?.hooks ?? { ...wording, patch: '' };
  return { ...wording, message, parents: [base], tree: await amendedTree(project, tree, patch) };
}

/** A task's commit on a given parent, and the hooks that judge it there. */
export interface Candidate {
  task: Task;
  merge: ReadyMerge;
  hooks: HookStep | null;
  saw: string | undefined;
}

export async function candidateOf(team: Team, project: Project, task: Task, merge: ReadyMerge): Promise<Candidate> {
  const { base, candidate } = merge;
  const repository = await openRepository(project);
  const [found, wording] = await Promise.all([
    findHooks(repository, base, candidate, project.setup),
    wordingOf(team, project, task),
  ]);
  const hooks = found && { ...found, ...wording, base, branch: taskBranch(task.id) };
  return { task, merge, hooks, saw: found ? hashOf(JSON.stringify([found, wording])) : undefined };
}

/** A commit that its hooks have accepted. `commit` is unsigned, and only for the checks. */
export interface Hooked {
  ok: true;
  trial: Trial;
  draft: Draft;
  commit: string;
}

/** Where the hooks rewrite nothing, `commands` run after them in the same checkout, which saves a setup. */
export async function throughHooks(
  pass: Pass,
  project: Project,
  { task, merge, hooks, saw }: Candidate,
  commands: string[] = [],
  alone: boolean = false,
): Promise<Hooked | Failure> {
  const { team } = pass;
  let trial = trialOf(team.root, task.id, merge.tree);
  if (trial === null || trial.hooks?.saw !== saw) {
    const result: Run = hooks
      ? await runOnce(pass, project, merge.candidate, { hooks, commands }, alone)
      : { ok: true, output: '' };
    if (!result.ok) return result;
    const made = result.hooks;
    if (made?.patch === '' && commands.length > 0)
      noteChecked(team.root, project, merge.tree, { at: Date.now(), failed: null, output: result.output });
    trial = { tree: merge.tree, checks: null, output: '', hooks: made && { ...made, saw: saw ?? '' } };
  }
  const wording = await wordingOf(team, project, task);
  const { message, patch } = trial.hooks ?? { ...wording, patch: '' };
  const draft = { ...wording, message, parents: [merge.base], tree: await amendedTree(project, merge.tree, patch) };
  let commit = merge.candidate;
  if (patch !== '') {
    const { git } = await openRepository(project);
    const trees = { git, from: merge.base, to: draft.tree };
    const harm = await harmIn(team, trees, await changedFiles(trees));
    const output = `With what the hook wrote: ${harm?.headline}`;
    if (harm !== null) return { ok: false, command: hookCommand('pre-commit'), output, stopped: false };
    commit = await commitTree(git, draft.tree, draft.parents, draft.author, message);
  }
  writeNote(team.root, checkedNote(task.id), trial);
  return { ok: true, trial, draft, commit };
}

/** No tree that has passed is checked again. */
export async function checkTree(pass: Pass, project: Project, { draft, commit }: Hooked, alone = false): Promise<Run> {
  const { root } = pass.team;
  const known = readChecked(root, project, draft.tree);
  if (known?.failed === null) return { ok: true, output: known.output };
  const result: Run =
    project.checks.length === 0
      ? { ok: true, output: '' }
      : await runOnce(pass, project, commit, { commands: project.checks }, alone);
  if (!result.ok && result.stopped) return result;
  noteChecked(root, project, draft.tree, {
    at: Date.now(),
    failed: result.ok ? null : result.command,
    output: result.output,
  });
  return result;
}

/** Tries what failed on the branch alone, to see whose fault it is. `since` is when it first failed. */
async function blame(
  pass: Pass,
  project: Project,
  { merge: { base }, hooks }: Candidate,
  failure: Failure,
  since: number,
): Promise<CheckResult> {
  const { root } = pass.team;
  const { command, output } = failure;
  const own: CheckResult = { kind: 'failed', command, output };
  const upTo = (commands: string[]): string[] => commands.slice(0, commands.indexOf(command) + 1);
  const inSetup = project.setup.includes(command) ? { setup: upTo(project.setup) } : {};
  if (!failure.hook) {
    if (!inSetup.setup && !project.checks.includes(command)) return own;
    // The branch's earlier pass says nothing of a database that has gone down since. A later pass of any tree does.
    const tree = await treeOf((await openRepository(project)).git, base);
    if (readChecked(root, project, tree)?.failed === null && lastPassAt(root, project) > since) return own;
  }
  const onBase = (steps: Steps): Promise<Run> =>
    runUntilSure(pass, project, (alone) => runOnce(pass, project, base, steps, alone));
  const onMain = await onBase(
    failure.hook && hooks ? { hooks: { ...hooks, fromBase: [] } } : { ...inSetup, commands: upTo(project.checks) },
  );
  if (!onMain.ok && onMain.stopped) return { kind: 'stopped' };
  if (onMain.ok || onMain.command !== command) return own;
  if (!failure.hook) return { kind: 'fails-on-main', command, output };
  // A hook that runs the tests fails with them, and a paused project could not be mended.
  const plain = failure.hook === 'pre-commit' ? await onBase({ commands: project.checks }) : null;
  if (plain === null || plain.ok) throw hookFault(project, failure.hook, output);
  return plain.stopped ? { kind: 'stopped' } : { kind: 'fails-on-main', command: plain.command, output: plain.output };
}

/** Runs the hooks and the checks on what the branch would become, in a fresh checkout: nothing uncommitted can make them pass. */
export async function runChecks(pass: Pass, project: Project, merge: ReadyMerge): Promise<CheckResult> {
  const { team, task } = pass;
  const { root } = team;
  const candidate = await candidateOf(team, project, task, merge);
  const earlier = passOf(root, project, task.id, merge.tree);
  if (earlier !== null && earlier.hooks?.saw === candidate.saw)
    return { kind: 'passed', output: earlier.output, ran: true };

  let { tree } = await draftOf(team, task, project, merge);
  const known = readChecked(root, project, tree);
  const inBatch: Failure | null = known?.failed
    ? { ok: false, command: known.failed, output: known.output, stopped: false }
    : null;
  let failedAt = known?.failed ? known.at : Infinity;
  const tryAll = async (alone: boolean): Promise<Run> => {
    const hooked = await throughHooks(pass, project, candidate, known?.failed === null ? [] : project.checks, alone);
    if (!hooked.ok) return hooked;
    tree = hooked.draft.tree;
    const result = await checkTree(pass, project, hooked, alone);
    if (result.ok)
      writeNote(root, checkedNote(task.id), { ...hooked.trial, checks: project.checks, output: result.output });
    return result;
  };
  const attempt = async (alone: boolean): Promise<Run> => {
    const result = await tryAll(alone);
    if (!result.ok) failedAt = Math.min(failedAt, Date.now());
    return result;
  };
  const result = await runUntilSure(pass, project, attempt, inBatch);
  if (result.ok) return { kind: 'passed', output: result.output, ran: true };
  if (result.stopped) return { kind: 'stopped' };
  // If this tree comes back, whatever made it fail may have been mended, and a pass then is no flake.
  if (readChecked(root, project, tree)?.failed) noteChecked(root, project, tree, null);
  return blame(pass, project, candidate, result, failedAt);
}
