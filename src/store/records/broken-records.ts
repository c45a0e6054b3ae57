import { BrokenRow } from '../../format/table.ts';
import type { Problem } from '../../task/problem.ts';
import type { View } from '../read/view.ts';
import { ANSWERS, BLOCKERS, DIRECTIVES, POLLS, TRIAGES, WATCHES } from './coordination.ts';
import { HOST } from './host-clone.ts';
import { paceOf } from './pace.ts';
import { PROPOSALS } from './proposals.ts';
import { PAUSES, type RecordFile, readRecords, readSpending } from './records.ts';
import { readReflections } from './reflections.ts';

const TABLES: RecordFile<unknown>[] = [PAUSES, BLOCKERS, TRIAGES, POLLS, ANSWERS, DIRECTIVES, WATCHES, PROPOSALS, HOST];

/** The first row of each kind of record that cannot be read. One is enough to stop the heartbeats. */
export function brokenRecords(view: View, since: number = 0): Problem[] {
  const { files } = view;
  const readers: (() => unknown)[] = [
    ...TABLES.map((table) => (): unknown => readRecords(files, table)),
    (): unknown => readSpending(files, since),
    (): unknown => readReflections(files, since),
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
