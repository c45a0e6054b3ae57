import { BrokenRow } from '../../format/table.ts';
import type { View } from '../../store/read/view.ts';
import { ANSWERS, BLOCKERS, DIRECTIVES, POLLS, TRIAGES, WATCHES } from '../../store/records/coordination.ts';
import { HOST } from '../../store/records/host-clone.ts';
import { paceOf } from '../../store/records/pace.ts';
import { PROPOSALS } from '../../store/records/proposals.ts';
import { ALERTS, PAUSES, type RecordFile, readRecords, readSpending } from '../../store/records/records.ts';
import { readReflections } from '../../store/records/reflections.ts';
import type { Problem } from '../../task/problem.ts';

const TABLES: RecordFile<unknown>[] = [
  PAUSES,
  ALERTS,
  BLOCKERS,
  TRIAGES,
  POLLS,
  ANSWERS,
  DIRECTIVES,
  WATCHES,
  PROPOSALS,
  HOST,
];

/** The first row of each kind of record that cannot be read. One is enough to stop the heartbeats. */
export function brokenRecords(view: View): Problem[] {
  const { files } = view;
  const readers: (() => unknown)[] = [
    ...TABLES.map((table) => (): unknown => readRecords(files, table)),
    (): unknown => readSpending(files, 0),
    (): unknown => readReflections(files, 0),
    (): unknown => paceOf(view, ''),
  ];
  return readers.flatMap((read) => {
    try {
      read();
      return [];
    } catch (error) {
      if (error instanceof BrokenRow) return [error.problem];
      throw error;
    }
  });
}
