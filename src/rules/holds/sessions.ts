// Holds that come from a session that ended without a report.

import * as z from 'zod/mini';
import type { Hold } from '../../schedule/hold.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { readNote } from '../../store/local/notes.ts';
import { isAlive, listSessions, readSession } from '../../store/local/sessions.ts';
import { lastWordsNote } from '../../store/local/task-notes.ts';
import type { View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';

const CRASHES: number = 3;

export function deadSessions(root: string): Hold[] {
  // A session that has just ended lets go of its lock too, but its folder is gone by then.
  const dead = listSessions(root).filter((one) => !isAlive(root, one) && readSession(root, one.id) !== null);
  return dead.map(({ id, agent, mode, task }) => ({
    key: `dead ${id}`,
    text: `${agent}'s ${mode} session${task ? ` on ${task}` : ''} has died. The next heartbeat recovers it`,
    action: `crewtab heartbeat ${agent}`,
    task,
    quiet: true,
  }));
}

/** A crash before the agent starts counts against no task, so nothing else would tell of a run of them. */
export function crashingSessions(_: View, { spending }: TeamState): Hold[] {
  const last = spending.filter(({ mode }) => mode !== 'triage').slice(-CRASHES);
  if (last.filter(({ outcome }) => outcome === 'crashed').length < CRASHES) return [];
  // One restart ends all that run, so only tries that followed each other count.
  if (last.some(({ started }, at) => started < (last[at - 1]?.ended ?? ''))) return [];
  return [{ key: 'crashes', text: `The last ${CRASHES} sessions lost their supervisor`, action: 'crewtab doctor' }];
}

/** Each further try costs a session, and a word from the owner may spare them. */
export function obstacles({ team }: View, { tasks }: TeamState): Hold[] {
  return tasks.flatMap(({ id, agent, status, strikes }): Hold[] => {
    const words = status === 'in-progress' && strikes > 0 && readNote(team.root, lastWordsNote(id), z.string());
    if (!words) return [];
    const text = `${id} (${agent}) made no progress, and said: ${oneLine(words, 600)}`;
    return [{ key: `obstacle ${id}`, text, action: `crewtab comment ${id} TEXT`, task: id, quiet: true }];
  });
}
