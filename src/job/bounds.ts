// What a job may reach, from its project's settings and the place where it works.
import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { openRepository, type Project, type Repository } from '../forge/project.ts';
import { entriesIn, pathOf } from '../forge/project-git.ts';
import { listFolder, readText } from '../os/files.ts';
import type { SandboxChoice } from '../team/values.ts';
import { cloneFolderOf } from './checkout/clone-folder.ts';
import { trackerFolder } from './checkout/tracker.ts';
import type { Machine } from './job.ts';
import { findRegistries, noRegistries } from './sandbox/registries.ts';
import type { Bounds } from './sandbox/sandbox.ts';

/** Where a job works. `checkout` is the top of it, if `cwd` is in a copy. */
export interface Site {
  cwd: string;
  checkout?: string;
  /** What its files are, before any setup. */
  commit?: string;
  project: Project | null;
  others?: Copy[];
}

/** A throwaway copy of another project. */
export interface Copy {
  cwd: string;
  checkout: string;
  project: Project;
  isWritable: boolean;
}

/** A sandbox's HOME. It goes when the checkout does, so no other job meets what this one has left in a cache. */
export const homeOf = (checkout: string): string => join(trackerFolder(checkout), 'home');

/** A folder of objects, and those that it borrows from. git follows five steps. */
function withAlternates(objects: string, steps: number = 5): string[] {
  const lines = steps === 0 ? [] : (readText(join(objects, 'info/alternates')) ?? '').split('\n');
  const named = lines.filter((line) => /^[^#]/.test(line)).map((line) => resolve(objects, line));
  return [objects, ...named.flatMap((folder) => withAlternates(folder, steps - 1))];
}

/** The objects of each git folder in this one, and nothing else of theirs: a config may hold a password. */
function objectsUnder(folder: string): string[] {
  const names = listFolder(folder);
  if (names.includes('HEAD'))
    return [
      ...withAlternates(join(folder, 'objects')),
      join(folder, 'lfs/objects'),
      ...objectsUnder(join(folder, 'modules')),
    ];
  const entries = names.length === 0 ? [] : readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).flatMap(({ name }) => objectsUnder(join(folder, name)));
}

/** What a checkout borrows. The checkout's own word for that is not taken, as its agent can write there. */
async function borrowed({ git, top, common, tip }: Repository, checkout: string): Promise<string[]> {
  const hasModules = (await entriesIn(git, tip)).some((entry) => pathOf(entry) === '.gitmodules');
  const args = ['config', '-z', '--blob', `${tip}:.gitmodules`, '--get-regexp', '\\.path$'];
  const stdout = hasModules ? (await git.attempt(args, { about: [tip] })).stdout : '';
  const owners = [...stdout.matchAll(/\n([^\0]+)\0/g)].flatMap(([, path = '']) => cloneFolderOf(join(top, path)) ?? []);
  return [common, ...owners, join(dirname(checkout), '.modules')].flatMap(objectsUnder);
}

export async function boundsOf(
  choice: SandboxChoice,
  machine: Machine,
  { cwd, checkout = cwd, project, others = [] }: Site,
): Promise<Bounds> {
  const write = [checkout, ...others.filter(({ isWritable }) => isWritable).map((copy) => copy.checkout)];
  const [read, hidden] = [[...machine.visible], [...machine.hidden]];
  for (const copy of choice === 'off' ? [] : others) {
    const repository = await openRepository(copy.project);
    read.push(...(copy.isWritable ? [] : [copy.checkout]), ...(await borrowed(repository, copy.checkout)));
    hidden.push(repository.top, repository.common);
  }
  const plain = { write, read, hidden, home: null, hosts: [], ports: [], registries: noRegistries() };
  if (project === null || choice === 'off') return plain;
  const repository = await openRepository(project);
  const [objects, registries] = await Promise.all([
    borrowed(repository, checkout),
    findRegistries(repository, machine.ownerEnv),
  ]);
  const home = homeOf(checkout);
  return {
    ...{ write: [...write, home], read: [...read, ...objects], hidden: [...hidden, repository.top, repository.common] },
    ...{ home, hosts: project.network, ports: project.ports, registries },
  };
}
