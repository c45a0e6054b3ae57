// Of a team's clones, one runs sessions. A committed record names it by a random ID in that clone's git config.
import { createHash, randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import * as z from 'zod/mini';
import { realPath } from '../../os/folders.ts';
import { git, tryGit } from '../../os/git.ts';
import { Refusal } from '../../task/problem.ts';
import { findRemote } from '../git/remote.ts';
import type { View } from '../read/view.ts';
import { type RecordFile, readRecords, writeRecords } from './records.ts';

const hostRow = z.object({ machine: z.string(), clone: z.string() });
export const HOST: RecordFile<z.infer<typeof hostRow>> = {
  path: 'records/host.md',
  title: 'The clone that runs sessions',
  row: hostRow,
};

const CLONE_KEY = 'crewtab.clone';

/** The latest, and the one that it is to replace: the commit that records it may fail. */
async function cloneIds(root: string): Promise<string[]> {
  return (await tryGit(root, ['config', '--local', CLONE_KEY])).stdout.trim().split(' ');
}

/** An ID ends in where it was made, since a copy of the folder has the git config too. */
function placeOf(root: string): string {
  const place = [hostname(), realPath(root), statSync(root).ino];
  return createHash('sha256').update(JSON.stringify(place)).digest('hex').slice(0, 12);
}

/** The host's machine, if that is another clone. A team with no remote has no other clone to defer to. */
export async function otherHost({ files }: Pick<View, 'files'>): Promise<string | null> {
  const [host] = readRecords(files, HOST);
  if (host === undefined || (await cloneIds(files.root)).includes(host.clone)) return null;
  return (await findRemote(files.root)) === null ? null : host.machine;
}

export function notTheHost(machine: string): Refusal {
  return new Refusal(`This team's sessions run in another clone, on ${machine}, so nothing starts here`, [
    'Send your changes there with crewtab sync.',
    'To run them here from now on, let its sessions end, then run: crewtab sync --take-host',
  ]);
}

/** The record goes into the next commit. Its ID is new, so that no copy of this folder answers to it. */
export async function takeHost({ files }: View): Promise<void> {
  const [host] = readRecords(files, HOST);
  const kept = (await cloneIds(files.root)).filter((id) => id === host?.clone);
  const clone = `clone-${randomUUID()}-${placeOf(files.root)}`;
  await git(files.root, ['config', '--local', CLONE_KEY, [clone, ...kept].join(' ')]);
  writeRecords(files, HOST, [{ machine: hostname(), clone }]);
}

/**
 * Before any session starts. The first clone to start one, of a team that has a remote, becomes the host. So does a
 * host that has been moved or copied, and its original then stands down.
 */
export async function requireHost(tx: View): Promise<void> {
  const { root } = tx.team;
  const machine = await otherHost(tx);
  if (machine !== null) throw notTheHost(machine);
  const isRecorded = readRecords(tx.files, HOST)[0]?.clone.endsWith(placeOf(root));
  if (!isRecorded && (await findRemote(root)) !== null) await takeHost(tx);
}
