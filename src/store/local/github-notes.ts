// What this machine remembers of GitHub, to ask it less.
import * as z from 'zod/mini';
import { readNote, writeNote } from './notes.ts';

const RATE_LIMIT: string = 'github-retry-at';

export function isRateLimited(root: string): boolean {
  return (readNote(root, RATE_LIMIT, z.number()) ?? 0) > Date.now();
}

export function noteRateLimit(root: string, until: number): void {
  writeNote(root, RATE_LIMIT, until);
}

const intake = z.object({
  /** The settings that the rest holds for. */
  of: z.string(),
  /** The ETag of the issues as they were last read in full. */
  version: z.nullable(z.string()),
  /** By an issue's number: when it had last changed, as it was read. */
  read: z.record(z.string(), z.string()),
  /** The labelled issues that nobody with write access stands behind. */
  refused: z.array(z.number()),
  /** By an issue's number: crewtab's comment on it. */
  told: z.record(z.string(), z.string()),
});
export type IntakeNote = z.infer<typeof intake>;

const noteOf = (project: string): string => `issues/${encodeURIComponent(project)}`;

export function readIntake(root: string, project: string, settings: object): IntakeNote {
  const of = JSON.stringify(settings);
  const note = readNote(root, noteOf(project), intake);
  return note?.of === of ? note : { of, version: null, read: {}, refused: [], told: {} };
}

export function writeIntake(root: string, project: string, note: IntakeNote): void {
  writeNote(root, noteOf(project), note);
}
