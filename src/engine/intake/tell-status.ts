// crewtab's one comment on an issue. Anyone may read it, so it gives no reason and no word of an agent's.
import { byWriters, unless } from '../../forge/github/api.ts';
import { closeIssue, listComments, putComment, reopenIssue } from '../../forge/github/issues.ts';
import { pullNumber } from '../../forge/github/pulls.ts';
import { projectOf } from '../../schedule/team-state.ts';
import type { IntakeNote } from '../../store/local/github-notes.ts';
import { liveTask } from '../../store/read/view.ts';
import { crewtabFor } from '../../task/actor.ts';
import { issueAt, seen, withSeen } from '../../task/github-seen.ts';
import { isFinished, type Status, type Task } from '../../task/task.ts';
import { type Visit, write } from './visit.ts';

const MARK: string = '<!-- crewtab status -->';
const WORDS: Record<Status, string> = {
  queued: 'is queued',
  'in-progress': 'is in progress',
  'in-review': 'is in review',
  blocked: 'is blocked',
  completed: 'is completed',
  cancelled: 'was cancelled',
};

function commentFor({ id, status, pullRequest }: Task): string {
  const pull = pullNumber(pullRequest);
  return `${MARK}\ncrewtab: **${id}** ${WORDS[status]}.${pull === null ? '' : ` Its pull request is #${pull}.`}`;
}

/** The project's tasks that follow an issue. */
export function followedBy({ view: { board, team }, project }: Visit): { task: Task; number: number }[] {
  return board.tasks.flatMap((task) => {
    const issue = seen(task, 'issue').length > 0 && projectOf(task, team.settings) === project && issueAt(task.source);
    return issue ? { task, number: issue.number } : [];
  });
}

export function issuesToTell(visit: Visit, { told }: IntakeNote): { task: Task; number: number }[] {
  const one = new Map(
    followedBy(visit)
      .reverse()
      .map((each) => [each.number, each]),
  );
  return [...one.values()].reverse().filter(({ task, number }) => told[number] !== commentFor(task));
}

export function issuesToReopen(visit: Visit): { task: Task; number: number }[] {
  return followedBy(visit).filter(({ task }) => seen(task, 'undone').length > 0);
}

/** For a task that was reverted or reopened. Its own completion closed the issue, which must not cancel it. */
export async function tellUndone(visit: Visit, task: Task, number: number): Promise<void> {
  if (!isFinished(task)) await reopenIssue(visit.hub, number);
  await write(visit, async (tx) => {
    await tx.update(task.id, withSeen(liveTask(tx, task.id), 'undone', []));
    const what = `issue ${number} ${isFinished(task) ? 'stays closed' : 'reopened'}`;
    await tx.commit({ actor: crewtabFor(tx.team.settings.manager), task: task.id, what });
  });
}

export async function tellStatus({ hub }: Visit, task: Task, number: number, note: IntakeNote): Promise<void> {
  const body = commentFor(task);
  const comments = await unless([404, 410], listComments(hub, number));
  const [own] = await byWriters(hub, comments?.filter((comment) => comment.body?.startsWith(MARK)) ?? []);
  if (comments !== null && own?.body !== body) {
    // A pull request closes its issue only on the default branch, and some tasks need none.
    if (task.status === 'completed') await closeIssue(hub, number);
    await putComment(hub, number, own?.id ?? null, body);
  }
  note.told[number] = body;
}
