// A pull request shows the task's branch, so there the branch itself becomes the commit that keeps the project's customs.
import * as z from 'zod/mini';
import { openRepository, type Project } from '../../../forge/project.ts';
import { lastSaved, moveBranch, readBranch, withWorkId } from '../../../forge/task-branch.ts';
import { readNote, writeNote } from '../../../store/local/notes.ts';
import { offeredNote } from '../../../store/local/task-notes.ts';
import { branchOf } from '../../../store/read/task-work.ts';
import { draftOf } from '../checks.ts';
import { seal } from '../customs.ts';
import { type Pass, prepare } from '../decide.ts';
import type { Submission } from '../submission.ts';

/** For work that has passed its checks. True if the branch has moved. `shown` is the pull request's commit, if any. */
export async function finishBranch(
  { team, task }: Pass,
  project: Project,
  submission: Submission,
  shown: string | undefined,
): Promise<boolean> {
  const { root } = team;
  const [repository, branch, merge] = await Promise.all([
    openRepository(project),
    branchOf(root, task),
    prepare(task, submission),
  ]);
  if (merge?.kind !== 'ready') return false;
  const { commit, change } = submission;
  const draft = await draftOf(team, task, project, merge);
  const isFinished = readNote(root, offeredNote(task.id), z.string()) === commit;
  // A hook may rewrite its own work, each time anew.
  const needsRewrite = draft.tree !== merge.tree && !(isFinished && change?.base === merge.base);
  // For its wording alone, no commit is replaced that a person made, or that anyone has been shown.
  const isUnseen = !isFinished && commit !== shown && commit !== task.commit;
  const needsWording = isUnseen && (await lastSaved(repository.git, branch, ['-1', commit])) === commit;
  if (!needsRewrite && !needsWording) return false;
  const state = await readBranch(repository, branch);
  if (state.at !== commit) return true;
  const sealed = await seal(team, project, { ...draft, message: withWorkId(draft.message, branch) });
  writeNote(root, offeredNote(task.id), sealed.commit);
  await moveBranch(repository, branch, state, sealed.commit);
  return true;
}
