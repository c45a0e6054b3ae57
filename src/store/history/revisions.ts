// One task through the commits: what it said before and after each.
import type { BlockCache, QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { type Task, taskNumber } from '../../task/task.ts';
import { loadQueueFormat } from '../files/queue-files.ts';
import { locateRepository } from '../git/repository.ts';
import { type Candidate, candidateCommits, type PastCommit, readCommits } from './commits.ts';
import { readBlobs } from './past-queues.ts';

/** Null where there was no such task. */
export type Version = Task | 'unreadable' | null;

export interface Revision extends PastCommit {
  commit: string;
  before: Version;
  after: Version;
}

/** Bounds the text that is in memory at once. */
const BLOBS_AT_ONCE: number = 100;

const keyOf = (place: QueuePlace, blob: string | null): string => `${blob} ${place.path}`;

async function versionsIn(root: string, id: string, candidates: Candidate[]): Promise<Map<string, Version>> {
  const { parseQueue } = await loadQueueFormat();
  const wanted = new Map<string, { place: QueuePlace; blob: string }>();
  for (const { place, blobs } of candidates.flatMap(({ files }) => files)) {
    for (const blob of blobs) if (blob !== null) wanted.set(keyOf(place, blob), { place, blob });
  }
  const heading = new RegExp(`#.{0,40}task[ _#‑–-]{0,3}0*${taskNumber(id)}(?!\\d)`, 'i');
  const caches = new Map<string, BlockCache>();
  const versions = new Map<string, Version>();
  for (const rest = [...wanted.values()]; rest.length > 0; ) {
    const batch = rest.splice(0, BLOBS_AT_ONCE);
    const blobs = batch.map(({ blob }) => blob);
    const texts = await readBlobs(root, blobs);
    for (const { place, blob } of batch) {
      const text = texts.get(blob) ?? '';
      if (!heading.test(text)) continue;
      const cache: BlockCache = caches.get(place.path) ?? new Map();
      caches.set(place.path, cache);
      const { tasks, unusable, unreadable } = parseQueue(text, place, cache);
      const broken = unreadable !== null || unusable.some((task) => task.id === id);
      versions.set(keyOf(place, blob), tasks.find((task) => task.id === id) ?? (broken ? 'unreadable' : null));
    }
  }
  return versions;
}

/** A task has not changed when one above it grows. */
function gist(version: Version): string {
  return JSON.stringify(version, (key, value: unknown) => (key === 'line' ? undefined : value));
}

/** Oldest first: each commit that names the task or changed it. */
export async function taskRevisions(root: string, id: string): Promise<Revision[]> {
  const candidates = await candidateCommits(await locateRepository(root), id);
  const versions = await versionsIn(root, id, candidates);
  const steps = candidates.flatMap(({ commit, named, files }) => {
    const sides = (files[0]?.blobs ?? []).map((_, side): Version => {
      const found = files.map(({ place, blobs }) => versions.get(keyOf(place, blobs[side] ?? null)) ?? null);
      return found.find((version) => version !== null) ?? null;
    });
    const after = sides.pop() ?? null;
    // A merge that takes the task from one side repeats that side's commits.
    const changed = sides.length > 0 && sides.every((side) => gist(side) !== gist(after));
    return named || changed ? [{ commit, before: changed ? (sides[0] ?? null) : after, after }] : [];
  });
  const commits = steps.map(({ commit }) => commit);
  const details = await readCommits(root, commits);
  return steps.flatMap((step) => {
    const detail = details.get(step.commit);
    return detail === undefined ? [] : [{ ...step, ...detail }];
  });
}
