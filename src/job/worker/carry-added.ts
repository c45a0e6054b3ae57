// A submodule that an agent added is checked out from a copy of what the agent fetched, so that copy must travel too.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { ChangedFile } from '../../forge/changed-files.ts';
import { removeFolder } from '../../os/folders.ts';
import { addedStore, keepAdded } from '../checkout/added-submodules.ts';
import { outputFiles } from '../output-folder.ts';
import { offerFiles, takeFiles } from './carry-files.ts';
import type { AddedSubmodule } from './methods.ts';
import type { Parcels } from './parcels.ts';

export function addedIn(files: ChangedFile[]): { path: string; commit: string }[] {
  return files.flatMap(({ path, before, after }) =>
    after?.kind === 'repository' && before?.kind !== 'repository' ? [{ path, commit: after.object }] : [],
  );
}

/** `checkout` is the place of any checkout of the project on this machine. It need not exist. */
export function offerAdded(parcels: Parcels, checkout: string, files: ChangedFile[]): AddedSubmodule[] {
  return addedIn(files).flatMap(({ commit }) => {
    const store = addedStore(checkout, commit);
    return store ? [{ commit, files: offerFiles(parcels, store, ['shallow', ...outputFiles(store, 'objects')]) }] : [];
  });
}

export async function takeAdded(parcels: Parcels, checkout: string, added: AddedSubmodule[]): Promise<void> {
  for (const { commit, files } of added.filter((each) => addedStore(checkout, each.commit) === null)) {
    mkdirSync(dirname(checkout), { recursive: true });
    const clone = mkdtempSync(`${checkout}.incoming-`);
    try {
      await takeFiles(parcels, join(clone, '.git'), files);
      // As from an agent's own clone: its objects are kept, and no config.
      await keepAdded(checkout, relative(checkout, clone), commit);
    } finally {
      await removeFolder(clone);
    }
  }
}
