// What this machine last heard of the workers, and from them.
import * as z from 'zod/mini';
import { looseSchema } from '../../task/unfinished.ts';
import { presenceSchema } from '../../team/workers.ts';
import { readNote, writeNote } from './notes.ts';
import { readSessionNote } from './sessions.ts';

const surveySchema = z.object({
  workers: z.array(presenceSchema),
  /** This machine's. */
  version: z.string(),
  /** Why Redis could not be asked. */
  fault: z.nullable(z.string()),
});
export type Survey = z.infer<typeof surveySchema>;

export const readSurvey = (root: string): Survey | null => readNote(root, 'workers', surveySchema);
export const writeSurvey = (root: string, survey: Survey): void => writeNote(root, 'workers', survey);

/** The worker that was given the session's latest job. Null if none was. */
export const workerOf = (root: string, session: string): string | null =>
  readSessionNote(root, session, 'worker', z.string());
/** Where the session's checks have failed, in order. */
export const failedOn = (root: string, session: string): string[] =>
  readSessionNote(root, session, 'failed-on', z.array(z.string())) ?? [];

/** It stands in for the task's checkout, which is on the worker. */
const deliveredSchema = z.object({
  session: z.string(),
  /** Why the latest work did not arrive. */
  fault: z.nullable(z.string()),
  saved: z.nullable(
    z.object({
      ...{ base: z.string(), commit: z.string(), tree: z.string(), checkpoint: z.nullable(z.string()) },
      left: z.pick(looseSchema, { ignored: true, submodules: true, shelved: true }),
    }),
  ),
  loose: z.nullable(looseSchema),
});
export type Delivered = z.infer<typeof deliveredSchema>;

export const readDelivered = (root: string, task: string): Delivered | null =>
  readNote(root, `delivered/${task}`, deliveredSchema);
export const writeDelivered = (root: string, task: string, delivered: Delivered | null): void =>
  writeNote(root, `delivered/${task}`, delivered);
