// Takes in the remote's commits and sends this clone's. The team's lock is held only between the two.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { gitIn, isAncestor } from '../../forge/project-git.ts';
import { STATUS_MARK } from '../../format/status-page.ts';
import { routeFrom } from '../../os/git-route.ts';
import { waitForLock } from '../../os/lock.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { RUN, SETTINGS, STATUS } from '../files/layout.ts';
import { advance } from '../git/advance.ts';
import { fetchRemote, pushRemote, type Remote } from '../git/remote.ts';
import { resolveCommit, textAt } from '../git/repository.ts';
import { readNote, writeNote } from '../local/notes.ts';
import { ownerEnvironment, teamRedactor } from '../read/team.ts';
import { commitStatusEdit } from '../write/status-file.ts';
import { transact } from '../write/transact.ts';
import type { Transaction } from '../write/transaction.ts';
import { mergeRemote } from './merge-remote.ts';

export interface Synced {
  pulled: boolean;
  pushed: boolean;
  /** What the owner should hear of the merge. */
  notices: string[];
}

const delaySchema = z.object({ since: z.string(), cause: z.string() });

/** Why the last sync did not finish, in a line. Null if it did. */
export function syncDelay(root: string): string | null {
  const delay = readNote(root, 'sync', delaySchema);
  return delay && `Sync has been waiting since ${delay.since}: ${delay.cause}`;
}

/** With settings that cannot be read, this clone could not even fetch their repair. */
async function requireReadableSettings(tx: Transaction, commit: string): Promise<void> {
  const text = (await textAt(tx.team.root, commit, SETTINGS)) ?? '';
  if (text === tx.files.read(SETTINGS)) return;
  const { readSettings, UPGRADE_ADVICE } = await import('../../team/read-settings.ts');
  const [problem] = readSettings(text).problems;
  if (problem === undefined) return;
  if (problem.help.includes(UPGRADE_ADVICE)) throw new Refusal(`On the remote, ${problem.message}`, problem.help);
  throw new Refusal(`The remote's ${SETTINGS} has an error on line ${problem.line}: ${problem.message}`, [
    'Mend it there.',
  ]);
}

/** An edit to STATUS.md, or a clone's own file of that name, would be in the way of the host's page. */
async function makeWayForStatus(tx: Transaction, theirs: string): Promise<void> {
  const [ours, incoming] = await Promise.all(['HEAD', theirs].map((commit) => textAt(tx.team.root, commit, STATUS)));
  if (incoming !== ours && incoming?.includes(STATUS_MARK)) await commitStatusEdit(tx);
}

async function takeIn(tx: Transaction, theirs: string): Promise<void> {
  const { root } = tx.team;
  await makeWayForStatus(tx, theirs);
  const head = await resolveCommit(root, 'HEAD');
  if (head === null) throw new Refusal('This team has no commit yet');
  if (await isAncestor(gitIn(root), theirs, head)) return;
  const next = (await isAncestor(gitIn(root), head, theirs)) ? theirs : await mergeRemote(tx, head, theirs);
  await requireReadableSettings(tx, next);
  await advance(tx.repository, head, next);
}

async function exchange(root: string, remote: Remote, timeoutMs: number, push: boolean): Promise<Synced> {
  const reach = { route: routeFrom(root, ownerEnvironment(root)), timeoutMs };
  const synced: Synced = { pulled: false, pushed: false, notices: [] };
  // Each write first commits hand edits and weighs the saves that came in, and refuses on another branch.
  const write = async (decide: (tx: Transaction) => Promise<unknown>): Promise<string | null> => {
    const { made, head } = await transact(root, async (tx) => {
      await decide(tx);
      return { made: tx.made, head: await resolveCommit(root, 'HEAD') };
    });
    synced.notices.push(...made.flatMap((message) => message.match(/(?<=^Notice: ).*/gm) ?? []));
    return head;
  };
  for (let tries = 0; tries < 3; tries++) {
    const theirs = await fetchRemote(root, remote, reach);
    if (theirs !== null && !(await isAncestor(gitIn(root), theirs, 'HEAD'))) {
      await write((tx) => takeIn(tx, theirs));
      synced.pulled = true;
    }
    if (!push) return synced;
    const head = await write(async () => {});
    if (head === null || head === theirs) return synced;
    if (await pushRemote(root, remote, head, reach)) return { ...synced, pushed: true };
  }
  throw new Refusal(`${remote.name} keeps changing`, ['Try again later.'], 'conflict');
}

/** A failure is kept for `syncDelay`, and thrown. Without `push`, it only takes in. */
export async function syncWith(
  root: string,
  remote: Remote,
  how: { timeoutMs: number; push: boolean },
): Promise<Synced> {
  const lock = await waitForLock(join(root, RUN, 'sync.lock'), how.timeoutMs);
  if (lock === null) throw new Refusal('Another sync is still running', ['Try again later.'], 'conflict');
  try {
    const synced = await exchange(root, remote, how.timeoutMs, how.push);
    if (how.push) writeNote(root, 'sync', null);
    return synced;
  } catch (error) {
    const since = readNote(root, 'sync', delaySchema)?.since ?? timestamp(Date.now());
    writeNote(root, 'sync', { since, cause: teamRedactor(root)(messageOf(error)).replace(/\n\s*/g, '; ') });
    throw error;
  } finally {
    lock.release();
  }
}
