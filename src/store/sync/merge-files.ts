// git's own merge of two commits, in an index of its own: the user's index and files never hold a conflict.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../os/files.ts';
import { git, tryGit } from '../../os/git.ts';
import { RUN } from '../files/layout.ts';
import { type Repository, topFolder } from '../git/repository.ts';

export interface Commits {
  base: string;
  host: string;
  guest: string;
}

interface Entry {
  mode: string;
  blob: string;
}

/** A file that both sides changed. A side with no entry has no such file. */
export type Clash = { path: string } & Partial<Record<'base' | 'host' | 'guest', Entry>>;

/** A union of lines brings back a table's row that one side took out or changed, such as a pause that was lifted. */
function withoutRemovedRows(merged: string, [host = '', base = '', guest = '']: string[]): string {
  const rowsOf = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.startsWith('|'));
  const sides = [host, guest].map((text) => new Set(rowsOf(text)));
  const removed = new Set(rowsOf(base).filter((row) => sides.some((side) => !side.has(row))));
  return merged
    .split('\n')
    .filter((line) => !removed.has(line.replace(/\r$/, '')))
    .join('\n');
}

/** Paths here are from the repository's top. */
export class MergeIndex {
  private readonly top: string;
  private readonly prefix: string;
  private readonly folder: string;

  constructor(repository: Repository) {
    this.top = topFolder(repository);
    this.prefix = repository.prefix;
    this.folder = join(repository.root, RUN, 'merge');
  }

  private git(args: string[], input?: string): Promise<string> {
    return git(this.top, args, { input, env: { GIT_INDEX_FILE: join(this.folder, 'index') } });
  }

  async start(base: string, host: string, guest: string): Promise<Clash[]> {
    this.remove();
    writeAtomically(join(this.folder, 'base'), '');
    await this.git(['read-tree', '-i', '-m', '--aggressive', base, host, guest]);
    const clashes = new Map<string, Clash>();
    const unmerged = await this.git(['ls-files', '--unmerged', '-z']);
    for (const [, mode = '', blob = '', stage, path = ''] of unmerged.matchAll(/(\d+) (\w+) (\d)\t([^\0]*)\0/g)) {
      const side = ['base', 'host', 'guest'][Number(stage) - 1] ?? '';
      clashes.set(path, { ...clashes.get(path), path, [side]: { mode, blob } });
    }
    return [...clashes.values()];
  }

  /** Starts from one commit, and writes out these files of the team's. Returns the team's folder among them. */
  async checkOut(commit: string, pathspecs: string[]): Promise<string> {
    this.remove();
    const tree = join(this.folder, 'tree');
    mkdirSync(tree, { recursive: true });
    await this.git(['read-tree', commit]);
    const paths = await this.git(['ls-files', '-z', '--', ...pathspecs.map((it) => this.prefix + it)]);
    await this.git(['checkout-index', `--prefix=${tree}/`, '-z', '--stdin'], paths);
    return join(tree, this.prefix);
  }

  async entryAt(commit: string, path: string): Promise<Entry | undefined> {
    const [, mode, blob] = /^(\d+) blob (\w+)/.exec(await this.git(['ls-tree', commit, '--', path])) ?? [];
    return mode && blob ? { mode, blob } : undefined;
  }

  async put(path: string, entry: Entry | undefined): Promise<void> {
    if (entry === undefined) await this.git(['update-index', '--force-remove', '--', path]);
    else await this.git(['update-index', '-z', '--index-info'], `${entry.mode} ${entry.blob}\t${path}\0`);
  }

  async putText(path: string, text: string, mode = '100644'): Promise<void> {
    await this.put(path, { mode, blob: await this.git(['hash-object', '-w', '--stdin', `--path=${path}`], text) });
  }

  /** False for a true conflict. With `keepBoth`, lines that both sides added in one place are none. */
  async mergeLines(clash: Clash, keepBoth: boolean): Promise<boolean> {
    const { path, host, guest } = clash;
    if (![host, guest].every((entry) => entry?.mode.startsWith('100'))) return false;
    const sides = ['host', 'base', 'guest'] as const;
    const texts: string[] = [];
    for (const side of sides) {
      const blob = clash[side]?.blob;
      const text = blob ? (await tryGit(this.top, ['cat-file', '--filters', `--path=${path}`, blob])).stdout : '';
      if (/[\0\uFFFD]/.test(text)) return false;
      writeAtomically(join(this.folder, side), text);
      texts.push(text);
    }
    const files = sides.map((side) => join(this.folder, side));
    const merged = await tryGit(this.top, ['merge-file', '--stdout', ...(keepBoth ? ['--union'] : []), ...files]);
    const text = keepBoth ? withoutRemovedRows(merged.stdout, texts) : merged.stdout;
    if (merged.code === 0) await this.putText(path, text, host?.mode);
    return merged.code === 0;
  }

  tree(): Promise<string> {
    return this.git(['write-tree']);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
