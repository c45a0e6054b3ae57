// When each project last merged and published. It is kept in git, so that no restart resets a pace.

import { nextMergeAt, type Pace, paceIn, paceRow } from '../../schedule/pacing.ts';
import { timestamp } from '../../task/time.ts';
import { PACE } from '../files/layout.ts';
import type { View } from '../read/view.ts';
import { type RecordFile, readRecords, writeRecords } from './records.ts';

export const PACES: RecordFile<Pace> = { path: PACE, title: 'Merges and publishes', row: paceRow };

export function paceOf({ files }: View, project: string): Pace {
  return paceIn(readRecords(files, PACES), project);
}

export function updatePace(view: View, project: string, changes: Partial<Pace>): void {
  const others = readRecords(view.files, PACES).filter((row) => row.project !== project);
  const rows = [...others, { ...paceOf(view, project), ...changes }];
  writeRecords(
    view.files,
    PACES,
    rows.sort((a, b) => a.project.localeCompare(b.project)),
  );
}

export function mergeDueAt(view: View, project: string): number {
  return nextMergeAt(paceOf(view, project), view.team.settings.projects[project]);
}

/** New code may mend a publish that kept failing, so that count starts again. */
export function recordMerge(view: View, project: string, now: number): void {
  const { merge_every: every, publish } = view.team.settings.projects[project] ?? {};
  if (every) updatePace(view, project, { merged: timestamp(now) });
  if (publish) updatePace(view, project, { merged: timestamp(now), wanted: timestamp(now), failures: 0 });
}
