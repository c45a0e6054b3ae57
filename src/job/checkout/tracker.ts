// The only git that crewtab runs on a checkout's files. Its git folder lies outside the checkout and it reads no
// other config, so no hook, filter or setting that was written in the checkout can make it run anything.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, gitIn } from '../../forge/project-git.ts';
import { readText, writeAtomically } from '../../os/files.ts';

/** A git folder whose objects a checkout borrows. */
export interface Store {
  common: string;
  /** Any commit of it, whose length tells the hash. */
  tip: string;
}

export interface Tracker {
  /** The checkout. */
  dir: string;
  folder: string;
  git: Git;
}

export type Config = Record<string, Record<string, string | number | boolean>>;

export const trackerFolder = (dir: string): string => `${dir}.tracker`;

/** Lays out an empty git folder that can read the store's objects. */
export function layOutGitFolder(folder: string, { common, tip }: Store, head: string, more: Config): void {
  for (const name of ['refs', 'objects']) mkdirSync(join(folder, name), { recursive: true });
  const isSha256 = tip.length === 64;
  const config: Config = {
    core: {
      repositoryformatversion: isSha256 ? 1 : 0,
      bare: false,
      ignorecase: existsSync(join(folder, 'REFS')),
      precomposeunicode: true,
    },
    ...(isSha256 && { extensions: { objectformat: 'sha256' } }),
    ...(existsSync(join(common, 'lfs')) && {
      'filter "lfs"': { process: 'git-lfs filter-process', required: true },
    }),
    ...more,
  };
  const lines = Object.entries(config).flatMap(([section, values]) => [
    `[${section}]`,
    ...Object.entries(values).map(([key, value]) => `\t${key} = ${JSON.stringify(value)}`),
  ]);
  for (const [name, text] of Object.entries({ config: `${lines.join('\n')}\n`, HEAD: `${head}\n` })) {
    if (readText(join(folder, name)) !== text) writeAtomically(join(folder, name), text);
  }
}

/** What it stages goes straight into the store. */
export function openTracker(dir: string, folder: string, store: Store): Tracker {
  layOutGitFolder(folder, store, 'ref: refs/heads/none', { lfs: { storage: join(store.common, 'lfs') } });
  return trackerAt(dir, folder, join(store.common, 'objects'));
}

export function trackerAt(dir: string, folder: string, objects: string = join(folder, 'objects')): Tracker {
  const git = gitIn(dir, {
    GIT_DIR: folder,
    GIT_WORK_TREE: dir,
    GIT_OBJECT_DIRECTORY: objects,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  });
  return { dir, folder, git };
}

/** Only where nothing else of the task runs. */
export function unlock({ folder }: Tracker): void {
  rmSync(join(folder, 'index.lock'), { force: true });
}

export interface Differences {
  /** Changed, deleted and new. A repository inside the checkout ends in a slash. */
  changed: string[];
  /** A folder that is ignored as a whole ends in a slash. */
  ignored: string[];
}

/** Between the files and the index. Not `git add`, which runs git inside each submodule, with the config there. */
export async function differences({ git }: Tracker): Promise<Differences> {
  const flags = ['--porcelain', '-z', '--no-renames', '-uall', '--ignored=matching', '--ignore-submodules=dirty'];
  const entries = await git.list(['status', ...flags]);
  const paths = (marks: string): string[] =>
    entries.filter((entry) => marks.includes(entry.charAt(1))).map((entry) => entry.slice(3));
  return { changed: paths('MTD?'), ignored: paths('!') };
}

/** Whether `path` is `entry` or lies in it. Either may end in a slash. */
export function isWithin(path: string, entry: string): boolean {
  return `${path}/`.startsWith(entry.endsWith('/') ? entry : `${entry}/`);
}
