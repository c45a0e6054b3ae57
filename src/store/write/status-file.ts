// STATUS.md rides in commits that crewtab makes anyway, so an idle team commits nothing.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { STATUS_MARK, writeStatusPage } from '../../format/status-page.ts';
import { tryGit } from '../../os/git.ts';
import { type Need, pauseNeed } from '../../schedule/needs.ts';
import { Refusal } from '../../task/problem.ts';
import { hashOf, readCache, writeCache } from '../files/cache.ts';
import { STATUS } from '../files/layout.ts';
import type { CommitMessage } from '../git/commit-message.ts';
import { findRemote } from '../git/remote.ts';
import type { Identity } from '../git/repository.ts';
import { personIdentity, textAt } from '../git/repository.ts';
import { BY_HAND } from '../read/queue-history.ts';
import { secretInEdit } from '../read/secrets.ts';
import type { View } from '../read/view.ts';
import { HOST, otherHost } from '../records/host-clone.ts';
import { ownerNeeds } from '../records/owner-needs.ts';
import { PAUSES, readRecords } from '../records/records.ts';

/** A transaction, as far as this needs one. */
interface Writer extends View {
  commitAs(author: Identity, parts: CommitMessage, changes: [], present: string[]): Promise<void>;
}

const same = (a: string | null, b: string | null): boolean => a?.replaceAll('\r', '') === b?.replaceAll('\r', '');

function pageOf(view: View): string {
  const { board, files } = view;
  const { settings } = view.team;
  const errors = board.problems.filter(({ severity }) => severity === 'error');
  const needs: Need[] = [
    // A pause that ends by the clock would outlast itself here.
    ...readRecords(files, PAUSES)
      .filter(({ until }) => until === '')
      .map(pauseNeed),
    ...[...new Set(errors.map(({ path }) => path))].map(
      (path): Need => ({ kind: 'alert', task: null, text: `${path} has an error`, action: 'crewtab lint' }),
    ),
    ...ownerNeeds(view),
  ];
  const archived = new Map<string, number>();
  for (const { agent, numbers } of board.archives)
    archived.set(agent, (archived.get(agent) ?? 0) + (numbers.completed?.length ?? 0));
  return writeStatusPage({ agents: settings.agents, tasks: board.tasks, statusOf: board.statusOf, archived, needs });
}

/** One clone writes it, so that two versions never meet in a merge. */
async function keepsIt(view: View): Promise<boolean> {
  const { team, files } = view;
  if ((await findRemote(team.root)) === null) return true;
  return files.read(HOST.path) !== null && (await otherHost(view)) === null;
}

/** Before anything else is written over the file. */
export async function commitStatusEdit(tx: Writer): Promise<void> {
  const { root } = tx.team;
  if (!lstatSync(join(root, STATUS), { throwIfNoEntry: false })?.isFile()) return;
  const [saved, committed] = [tx.files.read(STATUS), await textAt(root, 'HEAD', STATUS)];
  if (same(saved, committed)) return;
  const secret = await secretInEdit(root, committed ?? '', saved ?? '');
  if (secret !== null) throw new Refusal(`${STATUS} is not committed: ${secret}`);
  const person = await personIdentity(root, 'AUTHOR');
  await tx.commitAs(person, { subject: `${STATUS}: ${BY_HAND} (${person.name})`, trailers: [] }, [], [STATUS]);
}

async function refresh(tx: Writer): Promise<void> {
  const { root } = tx.team;
  if (lstatSync(join(root, STATUS), { throwIfNoEntry: false })?.isFile() === false) return;
  const current = tx.files.read(STATUS);
  if (current !== null && !current.includes(STATUS_MARK)) return;
  const page = pageOf(tx);
  if (same(page, current) || !(await keepsIt(tx))) return;
  if (current === null) {
    if ((await tryGit(root, ['check-ignore', '--quiet', STATUS])).code === 0) return;
  } else if (readCache(root, STATUS, hashOf(current)) === null) await commitStatusEdit(tx);
  tx.files.write(STATUS, page);
  // A page that is still as it was written here holds no edit, so git need not be asked.
  writeCache(root, STATUS, hashOf(page), true);
}

/** Adds the page to the commit that is being made. A page that cannot be written never holds up the work. */
export function refreshStatusFile(tx: Writer): Promise<void> {
  return refresh(tx).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
}
