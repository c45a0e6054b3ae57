// GitHub may want a task's change in another commit: on its newest branch, with no merge in it, or signed. The pull
// request then shows a stand-in. The task's own branch stays where it was approved, so nothing is reviewed twice.
import { openRepository, type Project } from '../../../forge/project.ts';
import { gitIn, isAncestor, resolveNames } from '../../../forge/project-git.ts';
import { mergeChange } from '../../../forge/rebase.ts';
import { type Change, lastSaved, withWorkId } from '../../../forge/task-branch.ts';
import { tryGit } from '../../../os/git.ts';
import { branchOf } from '../../../store/read/task-work.ts';
import { passOf } from '../checks.ts';
import { seal, wordingOf } from '../customs.ts';
import { prepare } from '../decide.ts';
import type { Submission } from '../submission.ts';
import type { Visit } from './visit.ts';

/** Whether `head` is the change's commit, or exactly that change on a commit of the project's branch since its base. */
export async function standsFor(project: Project, change: Change | null, head: string): Promise<boolean> {
  if (change === null || head === change.commit) return change !== null;
  const { git, tip } = await openRepository(project);
  const [parent, second, tree] = await resolveNames(git, [`${head}^1`, `${head}^2`, `${head}^{tree}`]);
  if (!parent || second || !(await isAncestor(git, parent, tip)) || !(await isAncestor(git, change.base, parent)))
    return false;
  const merged = await mergeChange(git, parent, change);
  return merged.sides.length === 0 && merged.tree === tree;
}

export async function isSigned({ path }: Project, commit: string): Promise<boolean> {
  const [header = ''] = (await gitIn(path).run(['cat-file', 'commit', commit])).split('\n\n');
  return /^gpgsig/m.test(header);
}

/** GitHub cannot rebase a merge commit. And the owner may have begun to sign since the commit was made. */
export async function needsStandIn({ team, task, project, remote }: Visit, head: string): Promise<boolean> {
  const { git, tip } = await openRepository(project);
  if (remote.github.merge_method === 'rebase' && (await git.run(['rev-list', '--merges', '-1', head, `^${tip}`])))
    return true;
  if ((await tryGit(project.path, ['config', '--type=bool', 'commit.gpgSign'])).stdout.trim() !== 'true') return false;
  return (
    !(await isSigned(project, head)) && (await lastSaved(git, await branchOf(team.root, task), ['-1', head])) === head
  );
}

/** On the project's tip. Null if the change no longer merges there. */
export async function makeStandIn({ team, task, project }: Visit, submission: Submission): Promise<string | null> {
  const merge = await prepare(task, submission);
  if (merge?.kind !== 'ready') return null;
  const { author, message } = await wordingOf(team, project, task);
  const worded = passOf(team.root, project, task.id, merge.tree)?.hooks?.message ?? message;
  const draft = { author, message: withWorkId(worded, await branchOf(team.root, task)), tree: merge.tree };
  return (await seal(team, project, { ...draft, parents: [merge.base] })).commit;
}
