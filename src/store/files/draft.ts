import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashFile, listFolder, readText } from '../../os/files.ts';
import { Refusal } from '../../task/problem.ts';
import { hashOf } from './cache.ts';

export interface FileChange {
  path: string;
  /** Null is no file. */
  before: string | null;
  after: string | null;
}

/** The team's files as first read, under the writes that wait for a commit. */
export class Draft {
  readonly root: string;
  private readonly seen: Map<string, string | null> = new Map();
  private readonly written: Map<string, string | null> = new Map();
  private readonly assumed: Map<string, string> = new Map();
  /** `text` is null for a file that was hashed on the disk. */
  private readonly hashes: Map<string, { text: string | null; hash: string }> = new Map();

  constructor(root: string) {
    this.root = root;
  }

  read(path: string): string | null {
    if (!this.seen.has(path)) this.seen.set(path, readText(join(this.root, path)));
    if (this.written.has(path)) return this.written.get(path) ?? null;
    return this.assumed.get(path) ?? this.seen.get(path) ?? null;
  }

  /** Reads a file without holding on to it, for one that is large and seldom written. */
  peek(path: string): string | null {
    return this.holds(path) ? this.read(path) : readText(join(this.root, path));
  }

  holds(path: string): boolean {
    return this.seen.has(path) || this.assumed.has(path);
  }

  /** The key of a file's content, worked out once for each version. No file counts as an empty one. */
  hash(path: string): string {
    const text = this.holds(path) ? (this.read(path) ?? '') : null;
    const known = this.hashes.get(path);
    if (known?.text === text) return known.hash;
    const hash = (text === null ? hashFile(join(this.root, path)) : null) ?? hashOf(text ?? '');
    this.hashes.set(path, { text, hash });
    return hash;
  }

  /** Reads give this text in place of the file's. It is never written. */
  assume(path: string, text: string): void {
    this.assumed.set(path, text);
  }

  list(folder: string): string[] {
    const names = new Set(listFolder(join(this.root, folder)));
    for (const path of this.written.keys()) {
      if (path.startsWith(`${folder}/`)) names.add(path.slice(folder.length + 1).replace(/\/.*/, ''));
    }
    return [...names].sort();
  }

  /** False for a file that is not UTF-8, which a write would damage. */
  isWritable(path: string): boolean {
    const undecoded = this.read(path)?.includes('\uFFFD') && !this.written.has(path);
    return !undecoded || isUtf8(readFileSync(join(this.root, path)));
  }

  write(path: string, text: string | null): void {
    this.assumed.delete(path);
    if (!this.isWritable(path)) {
      throw new Refusal(`${path} is not UTF-8, and a write would damage it`, ['Save it as UTF-8, then try again.']);
    }
    this.written.set(path, text);
  }

  changes(): FileChange[] {
    const all = [...this.written].map(([path, after]) => ({ path, before: this.seen.get(path) ?? null, after }));
    return all.filter(({ before, after }) => before !== after);
  }

  /** The writes are on disk now. */
  markWritten(): void {
    for (const [path, text] of this.written) this.seen.set(path, text);
    this.written.clear();
  }

  discard(): void {
    this.written.clear();
  }
}
