// Where `init` puts the team, for the folder that it is given.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { tryGit } from '../../os/git.ts';
import { SETTINGS } from '../../store/files/layout.ts';
import { locateTeam } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import { besideCode, repositoryAround, requireFreeFolder } from '../code-repository.ts';
import { findToolchains } from './toolchains.ts';

export interface Place {
  root: string;
  /** The top of the repository that the team goes beside, and is for. */
  code: string | null;
}

async function isBlank(top: string): Promise<boolean> {
  const hasFiles = listFolder(top).some((name) => name !== '.git' && name !== '.crewtab');
  return !hasFiles && (await tryGit(top, ['rev-parse', '--verify', '--quiet', 'HEAD'])).code !== 0;
}

/** `wanted` is the folder that the user named in place of the one beside the code. */
export async function placeTeam(folder: string, wanted: string | null): Promise<Place> {
  const code = await repositoryAround(folder);
  const known = existsSync(folder) ? locateTeam(folder).root : null;
  const isOwn = known === folder || (known !== null && code !== null && (await repositoryAround(known)) === code);
  if (known !== null && wanted === null && isOwn) return { root: known, code: null };
  if (code === null || (await isBlank(code))) {
    if (wanted !== null || findToolchains(new Map(listFolder(folder).map((name) => [name, '']))).length > 0) {
      throw new Refusal(`${folder} is not in a git repository with code`, [
        'For a team that works on it, run git init there and make a first commit.',
      ]);
    }
    return { root: folder, code: null };
  }
  if (!existsSync(folder)) {
    throw new Refusal(`A team in ${folder} would be inside the repository ${code}`, [
      'Run crewtab init in that repository for a team beside it, or name a folder outside it.',
    ]);
  }
  // Settings in a folder above the code are another team's.
  const pointed = known !== null && !`${code}/`.startsWith(`${known}/`) ? known : null;
  const root = wanted ?? pointed ?? besideCode(code);
  if (!existsSync(join(root, SETTINGS))) await requireFreeFolder(root, 'crewtab init --team DIR');
  return { root, code };
}
