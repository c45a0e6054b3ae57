// Puts a commit's whole tree into a folder: its files, its LFS files and its submodules.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { FETCH_LFS } from '../../forge/lfs.ts';
import type { Repository } from '../../forge/project.ts';
import { type Git, gitIn, resolveNames } from '../../forge/project-git.ts';
import { removeFolder } from '../../os/folders.ts';
import { Refusal } from '../../task/problem.ts';
import { addedStore } from './added-submodules.ts';
import { cloneFolderOf, writeCloneFolder } from './clone-folder.ts';
import { type Config, openTracker, type Store, type Tracker, trackerFolder, unlock } from './tracker.ts';

/** A repository of the owner's. Its `tip` is trusted to say where submodules come from. */
type Source = Store & Pick<Repository, 'git' | 'top'>;

export interface Submodule {
  /** From the top of the checkout. */
  path: string;
  /** As it was checked out. */
  commit: string;
}

const digest = (text: string): string => createHash('sha1').update(text).digest('hex');

export const submoduleTrackerFolder = (dir: string, path: string): string =>
  join(trackerFolder(dir), 'modules', digest(path));

export function refsOf(git: Git, ...prefixes: string[]): Promise<string> {
  return git.run(['for-each-ref', '--format=%(objectname) %(refname)', ...prefixes]);
}

/** The owner's git may have to download what a partial clone, or one with only some LFS files, lacks. */
async function writeFiles(tracker: Tracker, { git, common }: Source, commit: string): Promise<void> {
  mkdirSync(tracker.dir, { recursive: true });
  unlock(tracker);
  const args = ['read-tree', '--reset', '-u', commit];
  const { code, stderr } = await tracker.git.attempt(args);
  if (code === 0 && !stderr.includes('error:')) return;
  const empty = await git.run(['hash-object', '-t', 'tree', '--stdin']);
  await git.attempt(['diff-tree', '-r', '--shortstat', empty, commit]);
  const [remote] = (await git.run(['remote'])).split('\n').sort((a, b) => +(b === 'origin') - +(a === 'origin'));
  if (remote && existsSync(join(common, 'lfs'))) await git.attempt(['lfs', ...FETCH_LFS, remote, commit]);
  await tracker.git.run(args);
}

/** Each submodule's name and address, by its path. */
async function declared({ git, top, tip }: Source): Promise<Map<string, { name: string; url: string }>> {
  const [modules, own] = await Promise.all([
    git.attempt(['config', '-z', '--list', '--blob', `${tip}:.gitmodules`]),
    git.attempt(['config', '-z', '--get-regexp', '^(submodule\\..*|remote\\.origin)\\.url$']),
  ]);
  const entries = [...`${modules.stdout}${own.stdout}`.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)];
  const values = new Map(entries.map(([, key = '', value = '']) => [key, value]));
  const origin = values.get('remote.origin.url') ?? top;
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/.exec(origin) ?? [];
  const found = new Map<string, { name: string; url: string }>();
  for (const [key, at] of values) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    const url = values.get(`submodule.${name}.url`);
    if (name && url) found.set(at, { name, url: /^\.\.?\//.test(url) ? host + posix.join(path, url) : url });
  }
  return found;
}

/** A git folder that has the commit: the owner's, or else a download kept in `cache`. */
async function storeWith(commit: string, owners: string[], url: string, cache: string): Promise<string | null> {
  const has = async (folder: string): Promise<boolean> =>
    existsSync(folder) && Boolean((await resolveNames(gitAt(folder), [commit]).catch(() => []))[0]);
  for (const folder of [...owners, cache]) if (await has(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const git = gitAt(cache);
  await gitIn(cache).run(['init', '--bare', `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`]);
  // The owner has not vouched for the address of a submodule that they have never checked out.
  const env = { GIT_PROTOCOL_FROM_USER: owners.length > 0 ? '1' : '0' };
  let said = '';
  for (const wanted of ['+refs/heads/*:refs/remotes/origin/*', `${commit}:refs/remotes/origin/${commit}`]) {
    said = (await git.attempt(['fetch', '--', url, wanted], { env })).stderr;
    if (await has(cache)) return cache;
  }
  // The owner does without it too.
  if (owners.length === 0) return null;
  throw new Refusal(`git cannot fetch the submodule commit ${commit}`, said.trim().split('\n'));
}

const gitAt = (folder: string): Git => gitIn(folder, { GIT_DIR: folder, GIT_WORK_TREE: folder });
const withoutPassword = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/, '$1');

export interface CheckedOut {
  submodules: Submodule[];
  /** What tells the clone's git that they are there. */
  config: Config;
}

const noSubmodules = (): CheckedOut => ({ submodules: [], config: {} });

/** Overwrites what differs from the commit, except in the submodules that are to be kept. */
export async function checkOut(
  tracker: Tracker,
  source: Source,
  commit: string,
  keep: Submodule[] = [],
  top: string = tracker.dir,
): Promise<CheckedOut> {
  await writeFiles(tracker, source, commit);
  const result = noSubmodules();
  if (!existsSync(join(tracker.dir, '.gitmodules'))) return result;
  const [entries, known, proposed] = await Promise.all([
    tracker.git.list(['ls-files', '-z', '--stage']),
    declared(source),
    commit === source.tip ? null : declared({ ...source, tip: commit }),
  ]);
  for (const entry of entries) {
    const [, tip, within] = /^160000 (\w+) 0\t(.+)$/s.exec(entry) ?? [];
    if (!tip || !within) continue;
    const dir = join(tracker.dir, within);
    const path = posix.relative(top, dir);
    const kept = keep.filter((each) => `${each.path}/`.startsWith(`${path}/`));
    result.submodules.push(...(kept.length > 0 ? kept : [{ path, commit: tip }]));
    const { name, url } = known.get(within) ?? proposed?.get(within) ?? {};
    if (!name || !url) continue;
    result.config[`submodule ${JSON.stringify(name)}`] = { url: withoutPassword(url), active: true };
    if (kept.length > 0) continue;
    const owners = [cloneFolderOf(join(source.top, within)), join(source.common, 'modules', name)].flatMap((folder) =>
      folder && existsSync(folder) ? folder : [],
    );
    const cache = join(dirname(top), '.modules', digest(url));
    const trusted = known.has(within) ? await storeWith(tip, owners, url, cache) : null;
    const common = trusted ?? addedStore(top, tip);
    if (common === null) continue;
    const folder = submoduleTrackerFolder(top, path);
    await Promise.all([dir, folder].map(removeFolder));
    const inner: Source = { common, tip, top: join(source.top, within), git: gitAt(common) };
    const innerTracker = openTracker(dir, folder, inner);
    // Nobody has vouched for the addresses of an added submodule's own submodules.
    if (trusted === null) await writeFiles(innerTracker, inner, tip);
    const { submodules, config } = trusted ? await checkOut(innerTracker, inner, tip, [], top) : noSubmodules();
    const origin = { url: withoutPassword(url), fetch: '+refs/heads/*:refs/remotes/origin/*' };
    await writeCloneFolder(innerTracker, inner, {
      head: tip,
      branches: {},
      refs: await refsOf(inner.git, 'refs/tags', 'refs/remotes'),
      config: { ...config, 'remote "origin"': origin },
    });
    result.submodules.push(...submodules);
  }
  return result;
}
