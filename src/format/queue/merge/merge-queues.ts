// A three-way merge of a queue, by task and field. The saved text is the one that is edited, so its style stays.
import { Refusal } from '../../../task/problem.ts';
import { endsLine, splitLines } from '../read/lines.ts';
import type { BlockCache, QueuePlace } from '../read/parsed-queue.ts';
import type { Part } from '../read/split-queue.ts';
import { isSame } from '../read/values.ts';
import { readDraft, type Style } from '../write/edit-task.ts';
import { divide, withGap } from '../write/move-tasks.ts';
import { type OpenQueue, openQueue, styleOf } from '../write/open-queue.ts';
import { isSameTask, keyOf, numberLike, partsByKey, withoutId } from './merge-pairs.ts';
import { type MergedTask, mergeTask, withConflict } from './merge-task.ts';

export interface QueueVersions {
  /** What the saved text was made from. */
  base: string;
  /** The latest committed text. */
  ours: string;
  /** What the person saved. */
  theirs: string;
}

export interface MergedQueue {
  text: string;
  conflicts: { id: string; reason: string }[];
  /** The tasks that got back something which the saved text lacked, or that came back whole. */
  restored: string[];
}

interface Merge extends Omit<MergedQueue, 'text'> {
  base: Map<string, Part>;
  ours: Map<string, Part>;
  style: Style;
  /** IDs that each side gave to a task of its own. */
  contested: string[];
}

const MOVED =
  'This task was edited by hand after it had been archived or given to another agent. Copy the edit there, then delete this one.';
const DELETED = 'This task was deleted by hand from a copy that lacked its latest changes. Cancel it if it should go.';

function ownText(part: Part, { ending }: Style): string {
  return splitLines(divide(part).own).join(ending) + ending;
}

function saysTheSame(a: Part, b: Part): boolean {
  const content = a.block.task?.content;
  return content ? isSame(content, b.block.task?.content) : divide(a).own.trim() === divide(b).own.trim();
}

function flag(source: string, reason: string, style: Style): MergedTask {
  const draft = readDraft(source);
  return draft === null ? { source, conflict: reason } : withConflict(draft, reason, [], style);
}

function mergeSaved(part: Part, key: string, merge: Merge): MergedTask {
  const [base, ours] = [merge.base.get(key), merge.ours.get(key)];
  const { style } = merge;
  const { own } = divide(part);
  if (merge.contested.includes(key)) return { source: withoutId(own), conflict: null };
  if (ours === undefined && base !== undefined) {
    return saysTheSame(base, part) ? { source: '', conflict: null } : flag(own, MOVED, style);
  }
  let merged: MergedTask = { source: own, conflict: null };
  if (ours !== undefined && !(base && saysTheSame(base, ours))) {
    const theirs = ownText(part, style);
    const result = mergeTask(base ? ownText(base, style) : null, ownText(ours, style), theirs, style);
    merged = result.source === theirs ? { ...result, source: own } : result;
    if (merged.source !== own && part.block.task?.id) merge.restored.push(key);
  }
  const unclear = part.block.task?.content?.fields.dependsOn.find((id) => merge.contested.includes(id));
  if (unclear === undefined) return merged;
  return flag(
    merged.source,
    `Two tasks were added as ${unclear}, and one has a new ID. Check which one this task depends on.`,
    style,
  );
}

/** The tasks that the saved text lacks, and that it did not delete knowingly. */
function missingTasks(theirs: OpenQueue, saved: Map<string, Part>, merge: Merge): string[] {
  const sources: string[] = [];
  for (const [key, ours] of merge.ours) {
    const base = merge.base.get(key);
    if ((saved.has(key) && !merge.contested.includes(key)) || (base && saysTheSame(base, ours))) continue;
    const hidden = saved.has(key) ? undefined : theirs.parsed.problems.find(({ task }) => task === key);
    if (hidden !== undefined) throw new Refusal(`line ${hidden.line}: ${hidden.message}`, hidden.help);
    const own = ownText(ours, merge.style);
    const { source, conflict } = base ? flag(own, DELETED, merge.style) : { source: own, conflict: null };
    if (conflict !== null) merge.conflicts.push({ id: key, reason: conflict });
    if (ours.block.task?.id) merge.restored.push(key);
    sources.push(source);
  }
  return sources;
}

/** The prose between tasks is the saved text's, unless only the other side changed it. */
function mergeProse(
  theirs: Part,
  base: Part | undefined,
  ours: Part | undefined,
  all: { base: string; ours: string },
): string {
  const [their = '', was, our] = [theirs, base, ours].map((part) => part && divide(part).rest);
  // Prose also changes places when the task above it is moved, which is no edit.
  return all.base !== all.ours && our !== undefined && their.trim() === was?.trim() && our.trim() !== was.trim()
    ? our
    : their;
}

function allProse({ parts }: OpenQueue): string {
  return parts.map((part) => divide(part).rest.replace(/\s+/g, '')).join('');
}

function openVersions(versions: QueueVersions, cache: BlockCache): Record<keyof QueueVersions, OpenQueue> {
  const [base, ours, theirs] = [
    openQueue(versions.base, cache),
    openQueue(versions.ours, cache),
    openQueue(versions.theirs, cache),
  ];
  const numbered = (queue: OpenQueue): OpenQueue => {
    if (queue.parsed.unnumbered === 0) return queue;
    const taken = new Set(partsByKey([...base.parts, ...queue.parts]).keys());
    return openQueue(queue.bom + numberLike(queue.parts, ours.parts, taken), cache);
  };
  return { base: numbered(base), ours, theirs: numbered(theirs) };
}

function mergeVersions(versions: QueueVersions, cache: BlockCache): MergedQueue {
  const { base, ours, theirs } = openVersions(versions, cache);
  const was = partsByKey(base.parts);
  const our = partsByKey(ours.parts, was);
  const saved = partsByKey(theirs.parts, our);
  const contested = [...saved].flatMap(([key, part]) => {
    const rival = was.has(key) ? undefined : our.get(key);
    return rival !== undefined && !isSameTask(rival, part) ? [key] : [];
  });
  const merge: Merge = { base: was, ours: our, style: styleOf(theirs), contested, conflicts: [], restored: [] };
  const { ending } = merge.style;
  const prose = { base: allProse(base), ours: allProse(ours) };

  const pieces = theirs.parts.map((part) => {
    if (part.block.task === null) return mergeProse(part, base.parts[0], ours.parts[0], prose);
    const key = keyOf(part.block.task);
    if (saved.get(key) !== part) return part.source;
    const { source, conflict } = mergeSaved(part, key, merge);
    if (conflict !== null) merge.conflicts.push({ id: key, reason: conflict });
    const rest = mergeProse(part, was.get(key), our.get(key), prose);
    const followed = rest !== '' || part !== theirs.parts.at(-1);
    return (followed && source !== divide(part).own ? withGap(source, ending) : source) + rest;
  });
  const missing = missingTasks(theirs, saved, merge);
  if (missing.length > 0) {
    const open = theirs.parts.at(-1)?.block.openAt === null ? [] : pieces.splice(-1);
    const added = [pieces.splice(0).join(''), ...missing, ...open];
    pieces.push(...added.map((piece, at) => (at < added.length - 1 ? withGap(piece, ending) : piece)));
  }
  const text =
    theirs.bom +
    pieces
      .map((piece, at) => (piece === '' || at === pieces.length - 1 || endsLine(piece) ? piece : piece + ending))
      .join('');

  const { tasks, unusable } = openQueue(text, cache).parsed;
  const present = new Set([...tasks, ...unusable].map(({ id }) => id));
  const lost = [...merge.restored, ...theirs.parsed.tasks.map(({ id }) => id).filter((id) => our.has(id))].find(
    (id) => !present.has(id),
  );
  if (lost !== undefined) throw new Refusal(`${lost} would be lost`, ['See what to mend with: crewtab lint']);
  return { text, conflicts: merge.conflicts, restored: merge.restored };
}

/** Refuses where a side is unreadable, or the saved text hides a task that has changed since. */
export function mergeQueues(versions: QueueVersions, place: QueuePlace, cache: BlockCache = new Map()): MergedQueue {
  try {
    return mergeVersions(versions, cache);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      `${place.path} was saved from an older copy, and cannot be merged yet`,
      [error.message],
      'conflict',
    );
  }
}
