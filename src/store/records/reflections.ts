import * as z from 'zod/mini';
import { timestamp } from '../../task/time.ts';
import type { Draft } from '../files/draft.ts';
import { type RecordFile, readRecords, writeRecords } from './records.ts';

const FOLDER: string = 'records/reflections';

const row = z.object({
  at: z.iso.datetime(),
  agent: z.string(),
  task: z.string(),
  hurt: z.string(),
  wentWell: z.string(),
  why: z.string(),
  fix: z.string(),
  confidence: z.coerce.number(),
  /** When the manager was told of its topic. */
  reported: z.string(),
});
export type Reflection = z.infer<typeof row>;

const fileOf = (month: string): RecordFile<Reflection> => ({
  path: `${FOLDER}/${month}.md`,
  title: `Reflections of ${month}`,
  row,
});

/** Oldest first. */
export function readReflections(files: Draft, since: number): Reflection[] {
  const first = timestamp(Math.max(0, since));
  const months = files.list(FOLDER).flatMap((name) => /^(\d{4}-\d\d)\.md$/.exec(name)?.[1] ?? []);
  const rows = months.filter((month) => month >= first.slice(0, 7)).flatMap((it) => readRecords(files, fileOf(it)));
  return rows.filter(({ at }) => at >= first);
}

export function recordReflection(files: Draft, reflection: Reflection): void {
  const file = fileOf(reflection.at.slice(0, 7));
  writeRecords(files, file, [...readRecords(files, file), reflection]);
}
