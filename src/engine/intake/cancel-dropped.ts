import { type IssueFound, listEvents, sameLabel } from '../../forge/github/issues.ts';
import { pullNumber, readPull } from '../../forge/github/pulls.ts';
import { stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { cancelAll } from '../../rules/tasks/cancel.ts';
import { crewtabFor } from '../../task/actor.ts';
import { issueAt, seen } from '../../task/github-seen.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { type Visit, write } from './visit.ts';

/** To be missing from the list shows nothing: the settings may have changed, or the pages shifted. */
async function whyDropped(
  { hub, github }: Visit,
  task: Task,
  issue: IssueFound,
  label: string,
): Promise<string | null> {
  if (issue === null) return null;
  const isHere = issueAt(task.source)?.repo.toLowerCase() === github.repo.toLowerCase();
  if (issue === 'deleted') return isHere ? 'was deleted' : null;
  // GitHub answers for a transferred issue with the new one.
  if (!seen(task, 'issue').includes(String(issue.id))) return isHere ? 'was transferred' : null;
  if (issue.state === 'closed') return seen(task, 'undone').length > 0 ? null : 'was closed';
  if (issue.labels.some(({ name }) => sameLabel(name, label))) return null;
  const events = await listEvents(hub, issue.number);
  return events.some((one) => one.event === 'unlabeled' && sameLabel(one.label?.name, label)) ? 'lost its label' : null;
}

/** For an unfinished task that follows this issue. */
export async function cancelIfDropped(visit: Visit, task: Task, issue: IssueFound, label: string): Promise<void> {
  const why = await whyDropped(visit, task, issue, label);
  if (why === null) return;
  // The merge closed the issue, and the gate has yet to see it.
  const pull = pullNumber(task.pullRequest);
  if (pull !== null && (await readPull(visit.hub, pull)).merged_at) return;
  await write(visit, async (tx) => {
    const live = tx.board.byId.get(task.id);
    if (live === undefined || isFinished(live)) return;
    const actor = crewtabFor(tx.team.settings.manager);
    await cancelAll(tx, actor, [live], visit.runtime.now());
    await tx.commit({ actor, task: task.id, what: 'cancelled', body: `${task.source} ${why}` });
    stopSessionsOn(tx.team.root, task.id, `${task.id} was cancelled`);
  });
}
