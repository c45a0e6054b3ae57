// What every command needs of the archives: which task is in which, and how it ended. One cache entry holds it all.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { ParsedQueue, QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { hashFile } from '../../os/files.ts';
import { STATUSES, type Status, taskNumber } from '../../task/task.ts';
import { readCache, writeCache } from './cache.ts';
import type { Draft } from './draft.ts';

export interface Archive extends QueuePlace, Pick<ParsedQueue, 'highestId' | 'problems'> {
  hash: string;
  /** The file on the disk that had this hash. */
  stamp: string | null;
  /** Numbers are many times quicker to load than IDs. */
  numbers: Partial<Record<Status, number[]>>;
}

export interface Archives {
  archives: Archive[];
  archiveOf(id: string): { archive: Archive; status: Status } | null;
}

type Parse = (place: QueuePlace) => Promise<{ hash: string; queue: ParsedQueue }>;

/** More archives than this to parse are a sweep through the team's past. */
const MANY: number = 10;

/** Longer than the coarsest tick of a file system's clock. */
const SETTLED_MS: number = 2500;

/** Any write moves a file's ctime, which no program can set back. Null for one so new that a second write might not. */
function stampOf(files: Draft, path: string): string | null {
  const stat = files.holds(path) ? undefined : statSync(join(files.root, path), { throwIfNoEntry: false });
  if (stat === undefined || Date.now() - stat.ctimeMs < SETTLED_MS) return null;
  return [stat.ino, stat.size, stat.ctimeMs, stat.mtimeMs].join(' ');
}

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

/** The index as it was last read, which the next reading corrects. */
export interface KnownArchives {
  index: Archives;
}

export function loadArchives(root: string): KnownArchives {
  return { index: indexed(readCache(root, 'archives', '') ?? []) };
}

export class ArchiveIndex {
  private readonly files: Draft;
  private readonly parse: Parse;
  private readonly known: KnownArchives;
  private unsaved = false;

  constructor(files: Draft, known: KnownArchives, parse: Parse) {
    [this.files, this.known, this.parse] = [files, known, parse];
  }

  /** An archive is hashed unless its stamp shows that nothing has written to it. */
  async read(places: QueuePlace[]): Promise<Archives> {
    const { index } = this.known;
    const known = new Map(index.archives.map((entry) => [entry.path, entry]));
    // bin/load-compiled.js then holds the heap down. A program that uses the library is left as it is.
    if (places.length - known.size > MANY) (process as NodeJS.EventEmitter).emit('crewtab:sweep');
    const entries: Archive[] = [];
    for (const place of places) {
      const entry = known.get(place.path);
      const stamp = stampOf(this.files, place.path);
      const isSame = entry && ((stamp !== null && stamp === entry.stamp) || entry.hash === this.hashNow(place));
      if (!isSame) entries.push({ ...(await this.entryOf(place)), stamp });
      else entries.push(stamp === null || stamp === entry.stamp ? entry : { ...entry, stamp });
    }
    if (entries.length === known.size && entries.every((entry) => entry === known.get(entry.path))) return index;
    this.unsaved = true;
    this.known.index = indexed(entries);
    return this.known.index;
  }

  /** The draft may remember a hash from before the stamp was taken. */
  private hashNow({ path }: QueuePlace): string | null {
    return this.files.holds(path) ? this.files.hash(path) : hashFile(join(this.files.root, path));
  }

  private async entryOf(place: QueuePlace): Promise<Omit<Archive, 'stamp'>> {
    const { hash, queue } = await this.parse(place);
    const numbers: Archive['numbers'] = {};
    for (const { id, status } of new Map(queue.tasks.map((task) => [task.id, task])).values()) {
      numbers[status] ??= [];
      numbers[status].push(taskNumber(id));
    }
    return { ...place, hash, numbers, highestId: queue.highestId, problems: queue.problems };
  }

  save(): void {
    if (this.unsaved) writeCache(this.files.root, 'archives', '', this.known.index.archives);
    this.unsaved = false;
  }
}
