// Of a team's clones, one runs sessions. A committed record names it by a random ID in that clone's git config.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import * as z from 'zod/mini';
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

async function cloneId(root: string): Promise<string> {
  return (await tryGit(root, ['config', '--local', CLONE_KEY])).stdout.trim();
}

/** The host's machine, if that is another clone. A team with no remote has no other clone to defer to. */
export async function otherHost({ files }: Pick<View, 'files'>): Promise<string | null> {
  const [host] = readRecords(files, HOST);
  if (host === undefined || host.clone === (await cloneId(files.root))) return null;
  return (await findRemote(files.root)) === null ? null : host.machine;
}

export function notTheHost(machine: string): Refusal {
  return new Refusal(`This team's sessions run in another clone, on ${machine}, so nothing starts here`, [
    'Send your changes there with crewtab sync.',
    'To run them here from now on, let its sessions end, then run: crewtab sync --take-host',
  ]);
}

/** The record goes into the next commit. */
export async function takeHost({ files }: View): Promise<void> {
  const known = await cloneId(files.root);
  const clone = known || `clone-${randomUUID()}`;
  if (known === '') await git(files.root, ['config', '--local', CLONE_KEY, clone]);
  if (readRecords(files, HOST)[0]?.clone !== clone) writeRecords(files, HOST, [{ machine: hostname(), clone }]);
}

/** Before any session starts. The first clone to start one, of a team that has a remote, becomes the host. */
export async function requireHost(tx: View): Promise<void> {
  const machine = await otherHost(tx);
  if (machine !== null) throw notTheHost(machine);
  if (readRecords(tx.files, HOST).length === 0 && (await findRemote(tx.team.root)) !== null) await takeHost(tx);
}
