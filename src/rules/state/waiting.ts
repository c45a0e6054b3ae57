import { projectOf, type TeamState } from '../../schedule/team-state.ts';
import { writeNote } from '../../store/local/notes.ts';
import type { View } from '../../store/read/view.ts';
import { mergeDueAt } from '../../store/records/pace.ts';
import type { Task } from '../../task/task.ts';
import { teamState, WAITING_AT_GATE, waitingAtGate } from './team-state.ts';

export function waitForHeartbeat(root: string, id: string): void {
  writeNote(root, WAITING_AT_GATE, [...new Set([...waitingAtGate(root), id])]);
}

export function stopWaiting(root: string, id: string): void {
  if (!waitingAtGate(root).includes(id)) return;
  writeNote(
    root,
    WAITING_AT_GATE,
    waitingAtGate(root).filter((other) => other !== id),
  );
}

/** The team's state, with work that is early for its project's pace among the waiting. */
export function gateState(view: View, now: number): TeamState {
  const state = teamState(view, now);
  const isEarly = (task: Task): boolean =>
    task.status === 'in-review' &&
    task.notBefore !== null &&
    mergeDueAt(view, projectOf(task, state.settings) ?? '') > now;
  const early = state.tasks.filter(isEarly).map(({ id }) => id);
  return { ...state, waitingAtGate: new Set([...state.waitingAtGate, ...early]) };
}
