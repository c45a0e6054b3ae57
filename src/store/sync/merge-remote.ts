// Makes the commit that joins this clone's history with the remote's. It changes no file and no ref.

import { mergeInboxes } from '../../format/inbox.ts';
import type { MergedClones, Side } from '../../format/queue/merge/merge-clones.ts';
import { STATUS_MARK } from '../../format/status-page.ts';
import { git, tryGit } from '../../os/git.ts';
import { agentIdentity } from '../../task/actor.ts';
import { alertNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { PACE, queueAgent, STATUS } from '../files/layout.ts';
import { loadQueueFormat } from '../files/queue-files.ts';
import { changedFiles } from '../git/advance.ts';
import { formatMessage } from '../git/commit-message.ts';
import { HIGHEST_ID_TRAILER, highestIdInHistory } from '../git/id-history.ts';
import { personIdentity, textAt, topFolder } from '../git/repository.ts';
import { placeOf } from '../history/past-queues.ts';
import { QueueHistory } from '../read/queue-history.ts';
import { hasWorktree, tasksInSession } from '../read/saves.ts';
import { HOST, otherHost } from '../records/host-clone.ts';
import { OWNER_INBOX_PATH } from '../records/owner-needs.ts';
import type { Transaction } from '../write/transaction.ts';
import { followRenumbering } from './follow-renumbering.ts';
import { type Clash, type Commits, MergeIndex } from './merge-files.ts';

/** Files that grow a line at a time, on any clone. */
const LISTS = /^(?:records\/.*|queues\/[^/]+\/(?:LEARNINGS|older-learnings\/[^/]+))\.md$/;
const INBOX = /^queues\/([^/]+)\/INBOX\.md$/;

/** The files as a commit means them: its queues may end in a save from an old copy that nobody has weighed yet. */
async function readSide({ team: { root } }: Transaction, commit: string, base: string, paths: string[]): Promise<Side> {
  const { tasksOf } = await loadQueueFormat();
  const side: Side = new Map();
  for (const path of paths) side.set(path, (await textAt(root, commit, path)) ?? '');
  const cache = new Map();
  for (const [path, text] of side) {
    const agent = queueAgent(path);
    if (agent === null || text === '') continue;
    let others: Map<string, unknown> | undefined;
    const isElsewhere = ({ id }: { id: string }): boolean => {
      others ??= tasksOf(new Map([...side].filter(([other]) => other !== path)), cache);
      return others.has(id);
    };
    const around = { place: { agent, path }, cache, now: timestamp(Date.now()), running: tasksInSession(root) };
    const history = new QueueHistory(root, commit, path);
    const hasWork = (id: string): boolean => hasWorktree(root, id);
    const verdict = await history.weigh(text, { ...around, hasWork, isElsewhere, wasMoved: isElsewhere });
    // Merged past, a broken save would be gone from the files with no word of it.
    if (verdict.distrust === null || commit === base) side.set(path, verdict.text);
    else throw new Refusal(`${path} cannot be merged as it is in ${commit.slice(0, 7)}: ${verdict.distrust}`);
  }
  return side;
}

async function mergeTaskFiles(tx: Transaction, index: MergeIndex, commits: Commits): Promise<Merged> {
  const { root, prefix } = tx.repository;
  const tips = [commits.host, commits.guest];
  const changed = await Promise.all(tips.map((tip) => changedFiles(topFolder(tx.repository), commits.base, tip)));
  const own = changed
    .flat()
    .filter(({ path }) => path.startsWith(prefix) && placeOf(path.slice(prefix.length)) !== null);
  const paths = [...new Set(own.map(({ path }) => path.slice(prefix.length)))];
  const [base, host, guest] = [
    await readSide(tx, commits.base, commits.base, paths),
    await readSide(tx, commits.host, commits.base, paths),
    await readSide(tx, commits.guest, commits.base, paths),
  ];
  const highest = await Promise.all(tips.map((tip) => highestIdInHistory(root, tip)));
  const { texts, ...merged } = (await loadQueueFormat()).mergeClones({
    base,
    host,
    guest,
    highestId: Math.max(...highest, tx.board.highestId),
    running: tasksInSession(root),
    now: timestamp(Date.now()),
  });
  for (const [path, text] of texts) {
    const deleted = text.trim() === '' && own.some((file) => file.path === prefix + path && file.after === null);
    await (deleted ? index.put(prefix + path, undefined) : index.putText(prefix + path, text));
  }
  return merged;
}

type Merged = Omit<MergedClones, 'texts'>;

/** Both sides are crewtab's page, which the host writes afresh anyway. A side without the mark is a person's own file. */
async function isStatusPage({ team: { root } }: Transaction, { host, guest }: Clash): Promise<boolean> {
  const sides = await Promise.all([host, guest].map((side) => side && git(root, ['cat-file', 'blob', side.blob])));
  return sides.every((text) => !text || text.includes(STATUS_MARK));
}

/** By message: a union of lines would bring back what one side has read. */
async function mergeInbox({ team: { root } }: Transaction, agent: string, clash: Clash): Promise<string> {
  const read = async (side: Clash['host']): Promise<string> =>
    side ? (await tryGit(root, ['cat-file', 'blob', side.blob])).stdout : '';
  const [base, host, guest] = await Promise.all([read(clash.base), read(clash.host), read(clash.guest)]);
  return mergeInboxes(agent, { base, host, guest });
}

/** Returns what the owner should hear of it. */
async function resolveClash(
  tx: Transaction,
  index: MergeIndex,
  clash: Clash,
  remote: 'host' | 'guest',
): Promise<string[]> {
  const { path, host, guest } = clash;
  const own = path.startsWith(tx.repository.prefix) ? path.slice(tx.repository.prefix.length) : '';
  if (placeOf(own) !== null) return [];
  if (own === HOST.path) {
    // Of two clones that each took the host's part, the first to push has it.
    await index.put(path, clash[remote]);
    return [];
  }
  // Only the host merges and publishes, and it makes the status page again.
  if (own === PACE || (own === STATUS && (await isStatusPage(tx, clash)))) {
    await index.put(path, host ?? guest);
    return [];
  }
  const reader = own === OWNER_INBOX_PATH ? 'owner' : INBOX.exec(own)?.[1];
  if (reader !== undefined) {
    await index.putText(path, await mergeInbox(tx, reader, clash));
    return [];
  }
  if (await index.mergeLines(clash, LISTS.test(own))) return [];
  if (own === '') {
    throw new Refusal(`${path} was changed both here and on the remote`, ['Merge it yourself, with git pull.']);
  }
  await index.put(path, host ?? guest);
  if (!host || !guest) return [`${path} was deleted in one clone and changed in another, and is kept`];
  const aside = `${path}.conflict-${guest.blob.slice(0, 7)}`;
  await index.put(aside, guest);
  return [`${path} was changed in two clones. The other version is in ${aside}: take what you want, then delete it`];
}

async function commitMerge(tx: Transaction, tree: string, parents: string[], merged: Merged): Promise<string> {
  const { root, settings } = tx.team;
  const trailers: [string, string][] = [
    ...merged.told.map((line): [string, string] => ['Notice', alertNotice(line)]),
    [HIGHEST_ID_TRAILER, String(merged.highestId)],
    ['Actor', 'crewtab'],
  ];
  const input = formatMessage({ subject: 'synced with the remote (crewtab)', trailers });
  const [author, person] = [agentIdentity('crewtab'), await personIdentity(root, 'COMMITTER')];
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: person.name,
    GIT_COMMITTER_EMAIL: person.email,
  };
  const signs = (await tryGit(root, ['config', '--type=bool', 'commit.gpgSign'])).stdout.trim() === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  const commit = await git(root, args, { input, env, timeoutMs: settings.limits.commit_time });
  tx.made.push(input);
  return commit;
}

export async function mergeRemote(tx: Transaction, head: string, theirs: string): Promise<string> {
  const base = (await tryGit(tx.team.root, ['merge-base', head, theirs])).stdout.trim();
  if (base === '') {
    throw new Refusal('The remote shares no history with this team', [
      'Check git remote -v. If it is the right one, join them once: git pull --no-rebase --allow-unrelated-histories',
    ]);
  }
  const isHost = (await otherHost(tx)) === null && tx.files.read(HOST.path) !== null;
  const sides = isHost ? { base, host: head, guest: theirs } : { base, host: theirs, guest: head };
  const commits = await (await import('./migrate-commits.ts')).inOneFormat(tx.repository, sides);
  const index = new MergeIndex(tx.repository);
  try {
    const clashes = await index.start(commits.base, commits.host, commits.guest);
    const merged = await mergeTaskFiles(tx, index, commits);
    const left = await followRenumbering(index, commits, tx.repository.prefix, merged.renumbered, clashes);
    for (const clash of left) merged.told.push(...(await resolveClash(tx, index, clash, isHost ? 'guest' : 'host')));
    return await commitMerge(tx, await index.tree(), [head, theirs], merged);
  } finally {
    index.remove();
  }
}
