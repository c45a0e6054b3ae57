// Gives a worker the commits that its job needs, with their submodules and LFS files as far as this machine has them.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { changedFiles } from '../../forge/changed-files.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { resolveNames } from '../../forge/project-git.ts';
import { refsOf } from '../../job/checkout/check-out.ts';
import { cloneFolderOf } from '../../job/checkout/clone-folder.ts';
import { offerAdded } from '../../job/worker/carry-added.ts';
import { gitAt, offerLarge, packOf } from '../../job/worker/carry-git.ts';
import { CODE, type Code, PACK, type Store, staysInside } from '../../job/worker/methods.ts';
import type { Parcels } from '../../job/worker/parcels.ts';
import type { Peer } from '../../job/worker/peer.ts';
import { readText } from '../../os/files.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import { Refusal } from '../../task/problem.ts';

export interface Needed {
  project: Project;
  /** Besides the tip of its branch. */
  commits: string[];
  refs: Record<string, string>;
}

interface Source extends Pick<Store, 'place' | 'commits' | 'refs'> {
  folder: string;
  top: string;
}

const present = async (folder: string, names: string[]): Promise<string[]> =>
  names.length === 0 ? [] : (await resolveNames(gitAt(folder), names)).flatMap((name) => name ?? []);

/** Only the first commit, which is the branch's, is trusted to say which submodules there are. */
async function withSubmodules(source: Source): Promise<Source[]> {
  const { folder, top, place, commits } = source;
  const git = gitAt(folder);
  const { stdout } = await git.attempt([
    'config',
    '-z',
    '--blob',
    `${commits[0]}:.gitmodules`,
    '--get-regexp',
    '\\.path$',
  ]);
  const sources = [source];
  for (const [, name = '', path = ''] of stdout.matchAll(/submodule\.([^\n]+)\.path\n([^\0]+)\0/g)) {
    if (!staysInside(name) || !staysInside(path)) continue;
    const entries = await Promise.all(commits.map((commit) => git.run(['ls-tree', commit, '--', path])));
    const wanted = [...new Set(entries.flatMap((entry) => /^160000 commit (\w+)/.exec(entry)?.[1] ?? []))];
    const inner = [cloneFolderOf(join(top, path)), join(folder, 'modules', name)].find(
      (each) => each && existsSync(each),
    );
    const found = inner ? await present(inner, wanted) : [];
    if (!inner || !found[0]) continue;
    const at = { folder: inner, top: join(top, path), place: posix.join(place, 'modules', name) };
    sources.push(...(await withSubmodules({ ...at, commits: found, refs: { 'refs/crewtab/latest': found[0] } })));
  }
  return sources;
}

const withoutPassword = (url: string): string =>
  url.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/(\/\/[^/:]*):[^/]*@/, '$1@');

export function serveCode(root: string, peer: Peer, parcels: Parcels, needs: Needed[]): void {
  const folders = new Map<string, string>();

  peer.answer(CODE, async (name): Promise<Code> => {
    const needed = needs.find(({ project }) => project.name === name);
    if (needed === undefined) throw new Refusal(`This job has no project ${name}`);
    const { git, top, common, subfolder, tip } = await openRepository(needed.project);
    const [tags, origin] = await Promise.all([refsOf(git, 'refs/tags'), git.attempt(['config', 'remote.origin.url'])]);
    const refs = {
      ...Object.fromEntries([...tags.matchAll(/^(\w+) (.+)$/gm)].map(([, object = '', ref = '']) => [ref, object])),
      ...needed.refs,
      [`refs/heads/${needed.project.branch}`]: tip,
    };
    const commits = [...new Set([tip, ...needed.commits])];
    const stores: Store[] = [];
    for (const { folder, ...source } of await withSubmodules({ folder: common, top, place: '', commits, refs })) {
      folders.set(`${name}\0${source.place}`, folder);
      const large = await offerLarge(
        parcels,
        folder,
        source.commits.map((commit) => [commit]),
      );
      stores.push({ ...source, shallow: readText(join(folder, 'shallow')), large });
    }
    const changed = await Promise.all(needed.commits.map((to) => changedFiles({ git, from: tip, to })));
    const added = offerAdded(parcels, checkoutFolder(root, name, 'any'), changed.flat());
    return { subfolder, origin: withoutPassword(origin.stdout.trim()) || null, stores, added };
  });

  peer.answer(PACK, async ({ project, place, wants, haves }) => {
    const folder = folders.get(`${project}\0${place}`);
    if (folder === undefined) throw new Refusal(`This job has no project ${project}`);
    const shared = await present(folder, haves);
    return parcels.offer(() => packOf(folder, wants, shared));
  });
}
