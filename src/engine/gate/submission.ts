import { join } from 'node:path';
import { treesOf } from '../../forge/changes.ts';
import { meantToBeEncrypted } from '../../forge/encrypted.ts';
import { scrubHistory } from '../../forge/leaks.ts';
import { checkProject, openRepository, type Project } from '../../forge/project.ts';
import { differencesBetween, isAncestor, pathsBetween } from '../../forge/project-git.ts';
import { UNDECIDED } from '../../forge/rebase.ts';
import { type Change, readBranch } from '../../forge/task-branch.ts';
import { saveCheckout } from '../../job/checkout/save.ts';
import { changedOutput, fingerprint, outputExcess, outputFiles } from '../../job/output-folder.ts';
import type { Objection, Work } from '../../schedule/gate.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { readDelivered } from '../../store/local/worker-notes.ts';
import { checkoutFolder, savingOf } from '../../store/read/task-work.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { uncommittable, unfinished } from '../../task/unfinished.ts';
import { knownSecrets, objection as objectionTo, outsideRole, screenChange } from './screen.ts';
import { tierWithoutCode } from './tier.ts';

export interface Submission extends Work {
  project: Project | null;
  /** Null without a project, or a branch in it. */
  change: Change | null;
}

/** For a submission that seems to change nothing, and was not saved from a checkout just now. */
async function lostWork(project: Project, task: Task, change: Change | null): Promise<Objection | null> {
  const { git, tip } = await openRepository(project);
  const checked = task.commit === NO_COMMIT ? null : task.commit;
  const isLost = checked
    ? change === null && !(await isAncestor(git, checked, tip))
    : task.commit === null &&
      task.attempts > 0 &&
      (!change || (await pathsBetween(git, change.base, change.tree)).length === 0);
  const what = checked
    ? `its branch, which was at ${checked}, is gone`
    : 'its checkout was deleted before it was saved';
  return isLost ? { headline: `Its work is missing: ${what}`, detail: '' } : null;
}

export async function readSubmission(team: Team, task: Task, project: Project | null): Promise<Submission> {
  if (project === null) {
    const folder = join(team.root, outputFolder(task.id));
    const tier = tierWithoutCode(team.settings);
    return {
      project,
      change: null,
      commit: fingerprint(folder),
      hasCode: false,
      tier,
      objection:
        (await outputExcess(team.root, outputFolder(task.id))) ??
        uncommittable((await changedOutput(team.root, outputFolder(task.id), teamRedactor(team.root))).leftOut) ??
        (await outsideRole(team, task, outputFiles(folder))),
    };
  }
  const unusable = await checkProject(project);
  if (unusable !== null) throw new Refusal(unusable);
  const [saving, repository] = await Promise.all([savingOf(team.root, task), openRepository(project)]);
  const own = await saveCheckout(project, checkoutFolder(team.root, project.name, task.id), saving);
  const change = own ?? (await readBranch(repository, saving.branch, true)).change;
  const delivered = readDelivered(team.root, task.id)?.saved;
  const saved = delivered && delivered.commit === change?.commit ? delivered : own;
  if (change === null) {
    const objection = await lostWork(project, task, null);
    return { project, change, commit: NO_COMMIT, hasCode: false, tier: tierWithoutCode(team.settings), objection };
  }
  const trees = await treesOf(project, change);
  const [screened, differences] = await Promise.all([
    screenChange(team, task, project, trees),
    differencesBetween(trees.git, change.base, change.tree),
  ]);
  const paths = differences.filter(({ modes: [, after] }) => Number(after) !== 0).map(({ path }) => path);
  const objection =
    unfinished({
      ...(saved?.left ?? { ignored: [], submodules: [], shelved: [] }),
      undecided: paths.filter((path) => path.endsWith(UNDECIDED)),
      hasWork: screened.hasCode || paths.length > 0,
    }) ??
    screened.objection ??
    objectionTo(
      'It would commit as plain text what the project encrypts',
      await meantToBeEncrypted(repository, paths),
    ) ??
    (saved || screened.hasCode ? null : await lostWork(project, task, change));
  // Only a pull request takes a branch's own commits along.
  const work = { ...saving, branch: saving.branch.name, commit: change.commit };
  const commit = project.github && !objection ? await scrubHistory(project, work, knownSecrets(team)) : change.commit;
  return { project, change: { ...change, commit }, commit, ...screened, objection };
}
