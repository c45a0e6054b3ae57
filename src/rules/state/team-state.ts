import * as z from 'zod/mini';
import { upToNow } from '../../schedule/spending.ts';
import { openWindows, windowPauses } from '../../schedule/subscription.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { readNote } from '../../store/local/notes.ts';
import { listSessions } from '../../store/local/sessions.ts';
import { readWindows } from '../../store/local/usage-windows.ts';
import { shortage } from '../../store/read/shortage.ts';
import type { View } from '../../store/read/view.ts';
import { workersByLabel } from '../../store/read/workers.ts';
import { callsFor, spentOn, uncountedCall } from '../../store/records/goal-spending.ts';
import { PACES } from '../../store/records/pace.ts';
import { PAUSES, readRecords, readSpending } from '../../store/records/records.ts';
import { isGoal } from '../../task/goal.ts';
import { isFinished } from '../../task/task.ts';
import { DAY } from '../../task/time.ts';
import { triageOrder } from './triage-order.ts';

/** The note that names the tasks whose merge waits for the next heartbeat. */
export const WAITING_AT_GATE: string = 'waiting-at-gate';

export function waitingAtGate(root: string): string[] {
  return readNote(root, WAITING_AT_GATE, z.array(z.string())) ?? [];
}

/** Gathers what the pure planner needs. A session counts until it is closed, alive or not. */
export function teamState(view: View, now: number): TeamState {
  const { team, board, files } = view;
  const budgeted = board.tasks.filter((task) => task.budgetUsd !== null && isGoal(task) && !isFinished(task));
  const goalCalls = budgeted.map((goal) => ({ id: goal.id, calls: callsFor(view, goal) }));
  const windows = openWindows(readWindows(team.root), team.settings, now);
  return {
    now,
    settings: team.settings,
    roles: team.roles,
    tasks: board.tasks,
    statusOf: board.statusOf,
    faulty: board.faulty,
    running: listSessions(team.root),
    spending: upToNow(readSpending(files, now - DAY), now),
    goalSpending: new Map(goalCalls.map(({ id, calls }) => [id, spentOn(calls)])),
    uncountedCalls: new Map(goalCalls.map(({ id, calls }) => [id, uncountedCall(calls)])),
    pauses: [...readRecords(files, PAUSES), ...windowPauses(windows, team.settings, now)],
    paces: readRecords(files, PACES),
    orders: new Map(team.settings.agents.map((agent) => [agent, triageOrder(team.root, agent, board.tasks)])),
    waitingAtGate: new Set(waitingAtGate(team.root)),
    workers: workersByLabel(team),
    shortage: shortage(team),
  };
}
