import { type Cells, readTable, type Table, writeTable } from '../../format/table.ts';
import { type Pause, pauseRow } from '../../schedule/pauses.ts';
import { type Spending, spendingRow, storable } from '../../schedule/spending.ts';
import { timestamp } from '../../task/time.ts';
import { hashOf, readCache, writeCache } from '../files/cache.ts';
import type { Draft } from '../files/draft.ts';
import { SPENDING } from '../files/layout.ts';

export interface RecordFile<Row> extends Table<Row> {
  path: string;
}

export const PAUSES: RecordFile<Pause> = { path: 'records/pauses.md', title: 'Pauses', row: pauseRow };

export function readRecords<Row>(files: Draft, file: RecordFile<Row>): Row[] {
  return readTable(file, files.read(file.path) ?? '', file.path);
}

export function writeRecords<Row extends Cells>(files: Draft, file: RecordFile<Row>, rows: Row[]): void {
  if (rows.length > 0 || files.read(file.path) !== null) files.write(file.path, writeTable(file, rows));
}

const spendingFile = (day: string): RecordFile<Spending> => ({
  path: `${SPENDING}/${day}.md`,
  title: `Spending on ${day} (UTC)`,
  row: spendingRow,
});

function spendingOn(files: Draft, day: string): Spending[] {
  const file = spendingFile(day);
  const known = readCache<Spending[]>(files.root, file.path, files.hash(file.path));
  if (known !== null) return known;
  const rows = readRecords(files, file);
  writeCache(files.root, file.path, hashOf(files.read(file.path) ?? ''), rows);
  return rows;
}

/** At least every call that ended since then, oldest first. */
export function readSpending(files: Draft, since: number): Spending[] {
  const first = timestamp(since).slice(0, 10);
  const days = files.list(SPENDING).flatMap((name) => /^(\d{4}-\d\d-\d\d)\.md$/.exec(name)?.[1] ?? []);
  return days.filter((day) => day >= first).flatMap((day) => spendingOn(files, day));
}

export function recordSpending(files: Draft, row: Spending): void {
  const file = spendingFile(row.ended.slice(0, 10));
  writeRecords(files, file, [...readRecords(files, file), storable(row)]);
}
