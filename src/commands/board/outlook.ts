// What the owner's actions on a task would meet, so that the page offers none that is refused and promises nothing false.

import { wouldBlockIfRejected } from '../../rules/tasks/send-back.ts';
import { activePauses, pauseOn } from '../../schedule/pauses.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { readMerges } from '../../store/history/merges.ts';
import type { View } from '../../store/read/view.ts';
import { PAUSES, readRecords } from '../../store/records/records.ts';
import { loopThrough, unmetDependencies } from '../../task/dependencies.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import { openRevertOf, type Task } from '../../task/task.ts';

export interface Outlook {
  archived: boolean;
  /** A person holds it, and no agent. */
  taken: boolean;
  /** Whose pause keeps it from a session and from its merge: `the team`, or its agent. */
  paused: string | null;
  /** Where approved work goes. Null if there is nothing to merge. */
  mergesBy: 'queue' | 'github' | null;
  rejectionBlocks: boolean;
  /** The dependencies that may still complete. */
  waitsOn: string[];
  /** The dependency that leads back to it. */
  loopsThrough: string | null;
  /** It has a merge that is not undone, and that no open task is undoing. */
  revertible: boolean;
}

async function isRevertible({ team, board }: View, { id, status }: Task): Promise<boolean> {
  if (status !== 'completed' || openRevertOf(id, board.tasks)) return false;
  return (await readMerges(team.root)).some(({ task, reverted }) => task === id && !reverted);
}

export async function outlookOf(view: View, task: Task, now: number): Promise<Outlook> {
  const { board, files, team } = view;
  const { settings } = team;
  const pause = pauseOn(task.agent, activePauses(readRecords(files, PAUSES), now));
  const project = task.commit === NO_COMMIT ? undefined : settings.projects[projectOf(task, settings) ?? ''];
  return {
    archived: !board.byId.has(task.id),
    taken: task.claimedBy !== null && !settings.agents.includes(task.claimedBy),
    paused: pause ? (pause.scope === 'team' ? 'the team' : task.agent) : null,
    mergesBy: project ? (project.github ? 'github' : 'queue') : null,
    rejectionBlocks: wouldBlockIfRejected(task, settings),
    waitsOn: unmetDependencies(task, board.statusOf).filter((id) => board.statusOf(id) !== 'cancelled'),
    loopsThrough: loopThrough(task.id, task.dependsOn, board.tasks)?.[1] ?? null,
    revertible: await isRevertible(view, task),
  };
}
