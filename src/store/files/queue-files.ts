import { inZone } from '../../format/queue/read/in-zone.ts';
import type { BlockCache, ParsedQueue, QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { ArchiveIndex, type KnownArchives, loadArchives } from './archive-index.ts';
import { hashOf, readCache, writeCache } from './cache.ts';
import type { Draft } from './draft.ts';

export type QueueFormat = typeof import('../../format/queue/index.ts');

/** remark is slow to load, and a read of cached queues does not need it. */
export const loadQueueFormat = (): Promise<QueueFormat> => import('../../format/queue/index.ts');

/** All of it is keyed by content, so any reading of the same team may use it. */
interface Known {
  key: string;
  parsed: Map<string, { text: string; queue: ParsedQueue; zoned: ParsedQueue }>;
  blocks: Map<string, BlockCache>;
  archives: KnownArchives;
}

/** A supervisor or the dashboard reads one team again and again, and so pays only for the files that changed. */
let last: Known | undefined;

function knownOf(root: string, timezone: string | undefined): Known {
  const key = `${timezone} ${root}`;
  if (last?.key !== key) last = { key, parsed: new Map(), blocks: new Map(), archives: loadArchives(root) };
  return last;
}

/** Parses queue and archive files, each version of each once. */
export class QueueFiles {
  readonly archives: ArchiveIndex;
  private readonly files: Draft;
  private readonly timezone: string | undefined;
  private readonly parsed: Known['parsed'];
  private readonly blocks: Known['blocks'];
  private readonly unsaved: Set<string> = new Set();

  constructor(files: Draft, timezone: string | undefined) {
    this.files = files;
    this.timezone = timezone;
    const { parsed, blocks, archives } = knownOf(files.root, timezone);
    [this.parsed, this.blocks] = [parsed, blocks];
    this.archives = new ArchiveIndex(files, archives, (place) => this.parseOnce(place));
  }

  blocksOf(path: string): BlockCache {
    const blocks: BlockCache = this.blocks.get(path) ?? new Map(readCache(this.files.root, `${path} blocks`, '') ?? []);
    this.blocks.set(path, blocks);
    return blocks;
  }

  async parse(place: QueuePlace): Promise<ParsedQueue> {
    const text = this.files.read(place.path) ?? '';
    const known = this.parsed.get(place.path);
    if (known?.text === text) return known.zoned;
    let queue = readCache<ParsedQueue>(this.files.root, place.path, this.files.hash(place.path));
    if (queue === null) {
      queue = (await loadQueueFormat()).parseQueue(text, place, this.blocksOf(place.path));
      this.unsaved.add(place.path);
    }
    const zoned = inZone(queue, this.timezone);
    this.parsed.set(place.path, { text, queue, zoned });
    return zoned;
  }

  /** For an archive, of which there may be hundreds: neither its text nor its blocks stay in memory. */
  async parseOnce(place: QueuePlace): Promise<{ hash: string; queue: ParsedQueue }> {
    const { root } = this.files;
    if (this.files.holds(place.path)) return { hash: this.files.hash(place.path), queue: await this.parse(place) };
    const text = this.files.peek(place.path) ?? '';
    const hash = hashOf(text);
    let queue = readCache<ParsedQueue>(root, place.path, hash);
    if (queue === null) {
      queue = (await loadQueueFormat()).parseQueue(text, place);
      writeCache(root, place.path, hash, queue);
    }
    return { hash, queue: inZone(queue, this.timezone) };
  }

  saveCaches(): void {
    this.archives.save();
    for (const [path, { text, queue }] of this.parsed) {
      if (!this.unsaved.delete(path)) continue;
      writeCache(this.files.root, path, hashOf(text), queue);
      writeCache(this.files.root, `${path} blocks`, '', [...this.blocksOf(path)]);
    }
  }
}
