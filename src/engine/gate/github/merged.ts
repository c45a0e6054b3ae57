// A pull request that GitHub's queue or a person has merged. Its task may be anywhere by then.
import { unless } from '../../../forge/github/api.ts';
import { mergedOnto } from '../../../forge/github/merged-onto.ts';
import { isPullOf, mergeCommitOf, type Pull, pullNumber, readPull } from '../../../forge/github/pulls.ts';
import { fetchBase, fetchPull } from '../../../forge/github/remote.ts';
import { gitIn, isAncestor } from '../../../forge/project-git.ts';
import { sessionsOn } from '../../../rules/sessions/on-task.ts';
import { move } from '../../../rules/tasks/move.ts';
import { githubAccess, localProjectFor } from '../../../store/read/projects.ts';
import { taskBranch } from '../../../store/read/task-work.ts';
import { crewtabFor } from '../../../task/actor.ts';
import { isAwayFromPull, outlivingPull } from '../../../task/github-seen.ts';
import { alertNotice } from '../../../task/notices.ts';
import type { Task } from '../../../task/task.ts';
import { type Visit as Intake, write } from '../../intake/visit.ts';
import { finish, type Merged } from '../decide.ts';
import { readSubmission, type Submission } from '../submission.ts';
import { noteHead, wasReplaced } from './branch.ts';
import { standsFor } from './stand-in.ts';
import type { Visit } from './visit.ts';

/** Not `isAll` if the task has later work, which gets a pull request of its own. */
export async function mergedAs(
  { team, task, hub, project, remote }: Pick<Visit, 'team' | 'task' | 'hub' | 'project' | 'remote'>,
  pull: Pull,
  { commit, change }: Submission,
): Promise<{ merged: Merged; isAll: boolean }> {
  const git = gitIn(project.path);
  const head = pull.head.sha;
  if (head !== commit) await fetchPull(remote, pull);
  const isAll =
    (await isAncestor(git, commit, head)) ||
    (await standsFor(project, change, head)) ||
    (await wasReplaced(team.root, project, remote, task, change, head));
  const landed = await mergeCommitOf(hub, pull);
  const onto = await mergedOnto(git, landed, head);
  return { merged: { project, commit: landed, onto, note: `Merged on GitHub: ${pull.html_url}` }, isAll };
}

/** For a task that is blocked or was sent back, where the gate does not look. */
export async function completeIfMerged(visit: Intake, task: Task): Promise<void> {
  const { hub, runtime, view } = visit;
  const isAtWork = (): boolean => sessionsOn(runtime.root, task.id).length > 0;
  const pull = await unless([404], readPull(hub, pullNumber(task.pullRequest) ?? 0));
  if (!pull?.merged_at || !isPullOf(pull, taskBranch(task.id)) || isAtWork()) return;
  const project = await localProjectFor(view.team, task);
  if (pull.base.ref !== project?.github?.base) return;
  const remote = { path: project.path, github: project.github, access: githubAccess(runtime.root) };
  await fetchBase(remote);
  const { team } = view;
  const submission = await readSubmission(team, task, project);
  const { merged, isAll } = await mergedAs({ team, task, hub, project, remote }, pull, submission);
  await write(visit, async (tx) => {
    const live = tx.board.byId.get(task.id);
    if (!live || !isAwayFromPull(live) || live.attempts !== task.attempts || isAtWork()) return;
    const actor = crewtabFor(live.agent);
    if (isAll) {
      await move(tx, actor, 'hand in', live, {});
      await finish(tx, task.id, merged, runtime.now());
      noteHead(team.root, task, pull.head.sha);
      return;
    }
    await tx.update(task.id, outlivingPull(live));
    tx.notify(
      alertNotice(`${pull.html_url} was merged on GitHub. ${task.id} has later work, and stays ${live.status}`),
    );
    await tx.commit({ actor, task: task.id, what: `pull request ${pull.number} merged without its later work` });
  });
}
