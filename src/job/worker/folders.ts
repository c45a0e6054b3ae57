// A worker's folder. `.env` and `copy/` are its owner's. All else can be deleted while it does not run.
import { renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { endProcesses } from '../../os/end-processes.ts';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { DAY } from '../../task/time.ts';
import { removeTempFolder } from '../sandbox/folders.ts';

const KEEP_TRANSCRIPTS_MS: number = 7 * DAY;

const named = (project: string): string => encodeURIComponent(project);

export const copiesFolder = (dir: string, project: string): string => join(dir, 'copy', project);
export const mirrorFolder = (dir: string, team: string, project: string): string =>
  join(dir, 'teams', team, 'projects', named(project));
export const checkoutsFolder = (dir: string, team: string, project: string): string =>
  join(dir, 'teams', team, 'checkouts', named(project));
export const transcriptsFolder = (dir: string): string => join(dir, 'transcripts');
export const jobFolder = (dir: string, id: string): string => join(dir, 'jobs', id);
export const callFolder = (dir: string, id: string): string => join(jobFolder(dir, id), 'call');

/** A raw transcript may hold the worker's secrets, so it stays here. */
export function keepTranscript(dir: string, id: string, session: string): void {
  const [from, folder] = [join(callFolder(dir, id), 'transcript.jsonl'), transcriptsFolder(dir)];
  if (statSync(from, { throwIfNoEntry: false })) renameSync(from, join(folder, `${session}.jsonl`));
  for (const path of listFolder(folder).map((name) => join(folder, name))) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > KEEP_TRANSCRIPTS_MS) rmSync(path, { force: true });
  }
}

/** Ends whatever the job has left running. If some of it will not end, the record of it stays. */
export async function clearJob(dir: string, id: string): Promise<void> {
  if (!(await endProcesses(callFolder(dir, id)))) return;
  await removeTempFolder(callFolder(dir, id));
  await removeFolder(jobFolder(dir, id));
}

/** After a worker that was killed. No job may be running. */
export async function clearAll(dir: string): Promise<void> {
  for (const id of listFolder(jobFolder(dir, ''))) await clearJob(dir, id);
  for (const team of listFolder(join(dir, 'teams'))) {
    const checkouts = checkoutsFolder(dir, team, '');
    for (const project of listFolder(checkouts)) {
      const left = listFolder(join(checkouts, project)).filter((name) => /^TASK-(?!.*\.aside-)/.test(name));
      for (const name of left) await removeFolder(join(checkouts, project, name));
    }
  }
}
