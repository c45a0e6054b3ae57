// Finds the version that a saved file was made from, by the stamps that crewtab writes and people leave alone.
import { isFinished, type Task } from '../../../task/task.ts';
import { assembleQueue } from '../read/parse-queue.ts';
import type { BlockCache, QueuePlace } from '../read/parsed-queue.ts';
import { splitQueue } from '../read/split-queue.ts';
import { findUnreadable } from '../read/unreadable.ts';
import { isSame } from '../read/values.ts';

const TIMES = ['createdAt', 'startedAt', 'blockedAt', 'completedAt'] as const;
const STAMPS = [...TIMES, 'attempts', 'rejections', 'commit', 'approvedBy', 'summary'] as const;

interface Version {
  text: string;
  /** Null for a task that is there but cannot be read. */
  tasks: Map<string, Task | null>;
  unnumbered: number;
}

/** How a saved text differs from a version, as task IDs, from what a person is least likely to do to the most. */
interface Distance {
  /** Once for each stamp that differs. */
  stamps: string[];
  added: string[];
  deleted: string[];
}

function readVersion(text: string, place: QueuePlace, cache: BlockCache): Version | null {
  if (findUnreadable(text) !== null) return null;
  const { tasks, unusable, unnumbered } = assembleQueue(splitQueue(text, cache).parts, place);
  const entries = [...tasks.map((task) => [task.id, task] as const), ...unusable.map(({ id }) => [id, null] as const)];
  // The first of two with one ID is taken for the original.
  return { text, tasks: new Map(entries.reverse()), unnumbered };
}

function stampsOf(task: Task | undefined): Set<string> {
  if (task === undefined) return new Set();
  const comments = task.comments.flatMap(({ at, by }) => (at === null ? [] : [`${at} ${by}`]));
  return new Set([...STAMPS.filter((key) => task[key]).map((key) => `${key} ${task[key]}`), ...comments]);
}

function stampsApart(saved: Version, version: Version, id: string): number {
  const [mine, other] = [saved.tasks.get(id), version.tasks.get(id)];
  if (other === null || mine === undefined) return 0;
  if (mine === null) {
    const times = TIMES.map((key) => other?.[key]);
    return times.filter((time) => time && !saved.text.includes(time) && version.text.includes(time)).length;
  }
  const [a, b] = [stampsOf(mine), stampsOf(other)];
  return [...a].filter((stamp) => !b.has(stamp)).length + [...b].filter((stamp) => !a.has(stamp)).length;
}

function distanceTo(saved: Version, version: Version, head: Version = version): Distance {
  const ids = [...saved.tasks.keys()];
  // Nobody types the ID and title of a task that they have not seen, so those date a file that was written afresh.
  const unseen = (id: string): boolean => {
    const task = saved.tasks.get(id);
    return task?.createdAt === null && !version.tasks.has(id) && task.title === head.tasks.get(id)?.title;
  };
  return {
    stamps: [
      ...ids.flatMap((id) => Array.from({ length: stampsApart(saved, version, id) }, () => id)),
      ...ids.filter(unseen),
    ],
    added: ids.filter((id) => !version.tasks.has(id)),
    deleted: [...version.tasks.keys()].filter((id) => !saved.tasks.has(id)),
  };
}

function compare(a: Distance, b: Distance): number {
  return a.stamps.length - b.stamps.length || a.added.length - b.added.length || a.deleted.length - b.deleted.length;
}

function editedKeys(saved: Version, version: Version, id: string): string[] {
  const other = new Map(Object.entries(version.tasks.get(id) ?? {}));
  const entries = Object.entries(saved.tasks.get(id) ?? {});
  return entries.filter(([key, value]) => key !== 'line' && !isSame(value, other.get(key))).map(([key]) => key);
}

function countEdits(saved: Version, version: Version): number {
  return [...saved.tasks.keys()].reduce((sum, id) => sum + editedKeys(saved, version, id).length, 0);
}

/**
 * Whoever reopens a task may well delete its Completed At, which makes the file look like the version before. It is
 * meant if the task shows everything else that happened up to its completion.
 */
function isTidyReopening(saved: Version, head: Version, base: Version): boolean {
  const [far, near] = [distanceTo(saved, head), distanceTo(saved, base)];
  const [id, ...more] = far.stamps;
  if (id === undefined || more.length > 0 || compare({ ...far, stamps: [] }, near) !== 0) return false;
  const [task, was] = [saved, base].map(({ tasks }) => tasks.get(id));
  if (task?.status !== 'queued' || task.completedAt !== null || !head.tasks.get(id)?.completedAt) return false;
  const undone = editedKeys(saved, head, id);
  const since = editedKeys(head, base, id).filter((key) => key !== 'status' && key !== 'completedAt');
  return (since.length > 0 || was?.status === 'in-review') && !since.some((key) => undone.includes(key));
}

/** Tasks that were finished with no stamp to show for it, and that the saved text has open. */
function reopenedUnstamped(saved: Version, head: Version): string[] {
  return [...saved.tasks].flatMap(([id, task]) => {
    const latest = head.tasks.get(id);
    return task && latest && isFinished(latest) && latest.completedAt === null && !isFinished(task) ? [id] : [];
  });
}

/** What makes `base` look like the origin, where a person could as well have done it on purpose. */
function doubtsAbout(saved: Version, head: Version, base: Version): string[] {
  const [far, near] = [distanceTo(saved, head), distanceTo(saved, base)];
  if (far.added.length > near.added.length) return [];
  const unfinished = (id: string): boolean => !isFinished(head.tasks.get(id) ?? { status: 'completed' });
  const deleted = far.deleted.filter((id) => !base.tasks.has(id) && unfinished(id));
  const [id, ...more] = new Set(far.stamps.filter((other) => !near.stamps.includes(other)));
  if (id === undefined) return far.stamps.length === near.stamps.length ? deleted : [];
  if (more.length > 0 || deleted.length > 0) return [];
  // One task lost its stamps. Whoever reopens or unblocks a task by hand may well tidy those away.
  const [status, was, latest] = [saved, base, head].map(({ tasks }) => tasks.get(id)?.status);
  const reopened = status === 'queued' && was !== undefined && status !== was && status !== latest;
  return reopened || (latest === 'blocked' && countEdits(saved, base) === 0) ? [id] : [];
}

/**
 * `versions` are the committed texts, newest first. Merge from the one at `index`, and block the `doubtful` tasks:
 * for those, an old copy and a change made on purpose look the same.
 */
export function findBase(
  saved: string,
  versions: string[],
  place: QueuePlace,
  cache: BlockCache = new Map(),
): { index: number; doubtful: string[] } {
  const [mine, head] = [saved, versions[0] ?? ''].map((text) => readVersion(text, place, cache));
  if (!mine || !head) return { index: 0, doubtful: [] };
  const reopened = reopenedUnstamped(mine, head);
  let best = { index: 0, version: head, distance: distanceTo(mine, head) };
  let doubtful: string[] = [];
  for (const [index, text] of versions.entries()) {
    const version = index === 0 ? null : readVersion(text, place, cache);
    if (version === null) continue;
    const distance = distanceTo(mine, version, head);
    const order = compare(distance, best.distance);
    // Edits to other fields decide only among older versions: setting a value back is an ordinary thing to do.
    if (order < 0 || (order === 0 && best.index > 0 && countEdits(mine, version) < countEdits(mine, best.version))) {
      best = { index, version, distance };
    } else if (order === 0 && doubtful.length === 0) {
      doubtful = reopened.filter((id) => version.tasks.get(id)?.status === mine.tasks.get(id)?.status);
    }
  }
  if (best.index > 0 && isTidyReopening(mine, head, best.version)) return { index: 0, doubtful: [] };
  return { index: best.index, doubtful: best.index === 0 ? doubtful : doubtsAbout(mine, head, best.version) };
}

/** Whether the saved text differs from `head` in one field of one task. */
export function isSingleEdit(saved: string, head: string, place: QueuePlace, cache: BlockCache): boolean {
  const [mine, latest] = [saved, head].map((text) => readVersion(text, place, cache));
  if (!mine || !latest) return false;
  return mine.tasks.size === latest.tasks.size && mine.unnumbered === 0 && countEdits(mine, latest) === 1;
}

/** False where `findBase` would say 0 with no doubts, whatever the history. */
export function mayBeStale(saved: string, head: string, place: QueuePlace, cache: BlockCache = new Map()): boolean {
  const [mine, latest] = [saved, head].map((text) => readVersion(text, place, cache));
  if (!mine || !latest) return false;
  const { stamps, added, deleted } = distanceTo(mine, latest);
  return stamps.length + added.length + deleted.length + reopenedUnstamped(mine, latest).length > 0;
}

/**
 * Where the latest changes left no stamp. A save that undoes all of them and also edits something else is of an old
 * copy; one that only undoes them is meant.
 */
export function findUnstampedBase(saved: string, versions: string[], place: QueuePlace, cache: BlockCache): number {
  if (versions.length < 2) return 0;
  const [mine, head] = [saved, versions[0] ?? ''].map((text) => readVersion(text, place, cache));
  if (!mine || !head) return 0;
  const apart = countEdits(mine, head);
  let index = 0;
  for (const [at, text] of [...versions.entries()].slice(1)) {
    const version = readVersion(text, place, cache);
    if (version === null || compare(distanceTo(mine, version), distanceTo(mine, head)) !== 0) break;
    if ([...head.tasks].some(([id, task]) => task?.status !== version.tasks.get(id)?.status)) break;
    const edits = countEdits(mine, version);
    if (edits === 0 && mine.tasks.size === version.tasks.size && mine.unnumbered === version.unnumbered) return 0;
    if (edits + countEdits(head, version) === apart) index = at;
  }
  return index;
}
