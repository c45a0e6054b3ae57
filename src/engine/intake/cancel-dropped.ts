import { listEvents, readIssue, sameLabel } from '../../forge/github/issues.ts';
import { pullNumber, readPull } from '../../forge/github/pulls.ts';
import { stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { cancelAll } from '../../rules/tasks/cancel.ts';
import { crewtabFor } from '../../task/actor.ts';
import { seen } from '../../task/github-seen.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { type Visit, write } from './visit.ts';

/** To be missing from the list shows nothing: the settings may have changed, or the pages shifted. */
async function whyDropped({ hub }: Visit, task: Task, number: number, label: string): Promise<string | null> {
  const issue = await readIssue(hub, number);
  if (issue === 'deleted') return 'was deleted';
  if (issue === null || !seen(task, 'issue').includes(String(issue.id))) return null;
  if (issue.state === 'closed') return 'was closed';
  if (issue.labels.some(({ name }) => sameLabel(name, label))) return null;
  const events = await listEvents(hub, number);
  return events.some((one) => one.event === 'unlabeled' && sameLabel(one.label?.name, label)) ? 'lost its label' : null;
}

/** For an unfinished task whose issue is no longer among the labelled ones. */
export async function cancelIfDropped(visit: Visit, task: Task, number: number, label: string): Promise<void> {
  const why = await whyDropped(visit, task, number, label);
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
