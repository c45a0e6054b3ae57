// Tells an author what its submission would leave behind, while it can still mend that.
import { changedOutput, ignoredOutput } from '../../job/output-folder.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { readSession } from '../../store/local/sessions.ts';
import { readDelivered } from '../../store/local/worker-notes.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { leftBehindWarning, type Unfinished, uncommittable, unfinished } from '../../task/unfinished.ts';

/** Refuses what the gate would send back. Returns a warning about what it would not. */
export async function requireWholeWork(team: Team, task: Task): Promise<string | null> {
  const { root } = team;
  const refuse = (found: Unfinished | null): void => {
    if (found)
      throw new Refusal(`${task.id} is not submitted. ${found.headline}`, found.detail.split('\n'), 'conflict');
  };
  const delivered = readDelivered(root, task.id);
  const remote = delivered && readSession(root, delivered.session) ? delivered : null;
  if (remote?.fault) refuse({ headline: 'Its work did not reach the hub', detail: remote.fault });
  const project = await localProjectFor(team, task);
  if (project === null) {
    const [{ leftOut }, ignored] = await Promise.all([
      changedOutput(root, outputFolder(task.id), teamRedactor(root)),
      ignoredOutput(root, outputFolder(task.id)),
    ]);
    refuse(uncommittable(leftOut));
    return ignored.length > 0
      ? `The team's git ignores these, so they stay on this disk only: ${ignored.join(', ')}`
      : null;
  }
  const { looseEnds } = await import('../../job/checkout/unfinished.ts');
  // A project that is out of reach is the gate's to report.
  const loose = remote
    ? remote.loose
    : await looseEnds(project, checkoutFolder(root, project.name, task.id)).catch(() => null);
  refuse(loose && unfinished(loose));
  return loose && leftBehindWarning(loose);
}
