// How the last run of each heartbeat and supervisor failed, if it did. Nobody watches them, and a commit may be what failed.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../../os/files.ts';
import { RUN } from '../files/layout.ts';
import { readJson, writeNote } from './notes.ts';

const FOLDER: string = 'failures';

const failureSchema = z.object({
  /** What failed, as the start of a sentence. */
  lead: z.string(),
  messages: z.array(z.string()),
  action: z.string(),
  /** It no longer matters once this agent has left, or this task is finished. */
  agent: z.nullable(z.string()),
  task: z.nullable(z.string()),
});
export type Failure = z.infer<typeof failureSchema>;

export function readFailures(root: string): Failure[] {
  const folder = join(root, RUN, FOLDER);
  const names = listFolder(folder).filter((name) => name.endsWith('.json'));
  return names.sort().flatMap((name) => readJson(join(folder, name), failureSchema) ?? []);
}

/** With no messages, it ends the failure that `source` had. */
export function noteFailure(root: string, source: string, failure: Failure): void {
  writeNote(root, `${FOLDER}/${encodeURIComponent(source)}`, failure.messages.length > 0 ? failure : null);
}
