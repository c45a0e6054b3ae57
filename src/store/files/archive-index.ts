// What every command needs of the archives: which task is in which, and how it ended. One cache entry holds it all.
import type { ParsedQueue, QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { STATUSES, type Status, taskNumber } from '../../task/task.ts';
import { readCache, writeCache } from './cache.ts';
import type { Draft } from './draft.ts';

export interface Archive extends QueuePlace, Pick<ParsedQueue, 'highestId' | 'problems'> {
  hash: string;
  /** Numbers are many times quicker to load than IDs. */
  numbers: Partial<Record<Status, number[]>>;
}

export interface Archives {
  archives: Archive[];
  archiveOf(id: string): { archive: Archive; status: Status } | null;
}

type Parse = (place: QueuePlace) => Promise<{ hash: string; queue: ParsedQueue }>;

function indexed(archives: Archive[]): Archives {
  const byNumber: { archive: Archive; status: Status }[] = [];
  for (const archive of archives) {
    for (const status of STATUSES) {
      const found = { archive, status };
      archive.numbers[status]?.forEach((number) => {
        byNumber[number] ??= found;
      });
    }
  }
  return { archives, archiveOf: (id) => byNumber[taskNumber(id)] ?? null };
}

export class ArchiveIndex {
  private readonly files: Draft;
  private readonly parse: Parse;
  private entries: Archive[];
  private found: Archives | null = null;
  private unsaved = false;

  constructor(files: Draft, parse: Parse) {
    [this.files, this.parse] = [files, parse];
    this.entries = readCache(files.root, 'archives', '') ?? [];
  }

  /** Every archive is hashed, so an edit counts whatever it does to the file's size and time. */
  async read(places: QueuePlace[]): Promise<Archives> {
    const known = new Map(this.entries.map((entry) => [entry.path, entry]));
    const entries: Archive[] = [];
    for (const place of places) {
      const entry = known.get(place.path);
      entries.push(entry?.hash === this.files.hash(place.path) ? entry : await this.entryOf(place));
    }
    const changed = entries.length !== known.size || entries.some((entry) => entry !== known.get(entry.path));
    if (changed || this.found === null) this.found = indexed(entries);
    this.unsaved ||= changed;
    this.entries = entries;
    return this.found;
  }

  private async entryOf(place: QueuePlace): Promise<Archive> {
    const { hash, queue } = await this.parse(place);
    const numbers: Archive['numbers'] = {};
    for (const { id, status } of new Map(queue.tasks.map((task) => [task.id, task])).values()) {
      numbers[status] ??= [];
      numbers[status].push(taskNumber(id));
    }
    return { ...place, hash, numbers, highestId: queue.highestId, problems: queue.problems };
  }

  save(): void {
    if (this.unsaved) writeCache(this.files.root, 'archives', '', this.entries);
    this.unsaved = false;
  }
}
