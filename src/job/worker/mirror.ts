// A worker's copy of a project's repository, which its jobs share. It stands where the owner's does on the hub.
import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../../forge/project.ts';
import { resolveNames } from '../../forge/project-git.ts';
import { readText, writeAtomically } from '../../os/files.ts';
import { Refusal } from '../../task/problem.ts';
import { layOutGitFolder } from '../checkout/tracker.ts';
import { takeAdded } from './carry-added.ts';
import { gitAt, takeLarge, takePack } from './carry-git.ts';
import { CODE, PACK, type Store } from './methods.ts';
import type { Parcels } from './parcels.ts';
import type { Peer } from './peer.ts';

export interface Hub {
  peer: Peer;
  parcels: Parcels;
}

async function updateStore({ peer, parcels }: Hub, project: string, folder: string, store: Store): Promise<void> {
  const { place, refs, commits, shallow } = store;
  const git = gitAt(folder);
  const listed = await git.run(['for-each-ref', '--format=%(refname) %(objectname)']);
  const held = new Map([...listed.matchAll(/^(\S+) (\w+)$/gm)].map(([, ref = '', object = '']) => [ref, object]));
  const needed = [...new Set([...commits, ...Object.values(refs)])];
  // Once a shallow history has been deepened, a commit that is here may lack its parents.
  const isAsDeep = readText(join(folder, 'shallow')) === shallow;
  const found = isAsDeep ? await resolveNames(git, needed) : [];
  const wants = needed.filter((object) => !found.includes(object));
  if (wants.length > 0) {
    const haves = isAsDeep ? [...new Set(held.values())] : [];
    const pack = await peer.ask(PACK, { project, place, wants, haves });
    await takePack(folder, ['index-pack', '--stdin', '--fix-thin'], parcels.read(pack));
    if (shallow === null) rmSync(join(folder, 'shallow'), { force: true });
    else writeAtomically(join(folder, 'shallow'), shallow);
  }
  await takeLarge(parcels, folder, store.large ?? []);
  const stale = [...held.keys()].filter((ref) => ref.startsWith('refs/tags/') && !(ref in refs));
  const moved = Object.entries(refs).filter(([ref, object]) => held.get(ref) !== object);
  for (const ref of stale) await git.run(['update-ref', '-d', ref]);
  if (moved.length === 0) return;
  // Only a killed git can have left one, as this job has the mirror's turn.
  for (const [ref] of moved) rmSync(join(folder, `${ref}.lock`), { force: true });
  await git.run(['update-ref', '--stdin'], {
    input: moved.map(([ref, object]) => `update ${ref} ${object}\n`).join(''),
  });
  if (wants.length > 0) await git.attempt(['-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet']);
}

/** Fetches what is new, and returns the project's path in `top`. Only one job at a time may call it for a mirror. */
export async function updateMirror(hub: Hub, { name }: Project, top: string, checkout: string): Promise<string> {
  const { subfolder, origin, stores, added } = await hub.peer.ask(CODE, name);
  for (const store of stores) {
    const folder = join(top, '.git', store.place);
    if (store.large !== null) mkdirSync(join(folder, 'lfs'), { recursive: true });
    // For a submodule or an LFS file that the hub lacks too.
    const remote = store.place === '' && origin !== null && { 'remote "origin"': { url: origin } };
    layOutGitFolder(folder, { common: folder, tip: store.commits[0] ?? '' }, 'ref: refs/heads/crewtab/none', {
      ...remote,
    });
    await updateStore(hub, name, folder, store);
  }
  await takeAdded(hub.parcels, checkout, added);
  const path = resolve(top, subfolder);
  mkdirSync(path, { recursive: true });
  return path;
}

/** Puts the worker's own files where a job looks for those that `copy` names. */
export function linkCopies({ name, copy }: Project, path: string, own: string): void {
  for (const entry of copy) {
    const [source, link] = [resolve(own, entry), resolve(path, entry)];
    if (!existsSync(source)) {
      throw new Refusal(`it has no ${source}`, [`projects.${name}.copy names it, and each worker has its own.`]);
    }
    mkdirSync(dirname(link), { recursive: true });
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(source, link);
  }
}
