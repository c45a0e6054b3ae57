// A submodule that an agent adds is checked out from a copy of what the agent fetched. Its address is the agent's
// choice, so crewtab, which has the owner's network and credentials, does not go there.
import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeFolder } from '../../os/folders.ts';
import { cloneFolderOf, copyHistory } from './clone-folder.ts';
import { layOutGitFolder } from './tracker.ts';

const storeFolder = (top: string, commit: string): string => join(dirname(top), '.modules', `added-${commit}`);

/** Null if no task has added a submodule at that commit. */
export function addedStore(top: string, commit: string): string | null {
  return existsSync(storeFolder(top, commit)) ? storeFolder(top, commit) : null;
}

export async function keepAdded(top: string, path: string, commit: string): Promise<void> {
  const clone = cloneFolderOf(join(top, path));
  if (clone === null || addedStore(top, commit) !== null) return;
  const draft = `${storeFolder(top, commit)}.${process.pid}`;
  await removeFolder(draft);
  layOutGitFolder(draft, { common: draft, tip: commit }, commit, {});
  copyHistory(clone, draft, ['objects', 'shallow']);
  renameSync(draft, storeFolder(top, commit));
}
