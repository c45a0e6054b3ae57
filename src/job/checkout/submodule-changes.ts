// What was done inside a submodule. Of that, a commit of the project can hold only a move to a published commit.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { type Submodule, submoduleTrackerFolder } from './check-out.ts';
import { cloneFolderOf, readRefs } from './clone-folder.ts';
import { differences, openTracker, trackerAt } from './tracker.ts';

export interface SubmoduleChanges {
  /** Files that differ from the commit that it is at, from the top of the checkout. */
  changed: string[];
  movedTo: string | null;
  /** It is at a commit that only this checkout has. */
  unpublished: boolean;
}

/** `commit` is empty for a submodule that the agent added. */
export async function submoduleChanges(top: string, { path, commit }: Submodule): Promise<SubmoduleChanges> {
  const dir = join(top, path);
  const clone = cloneFolderOf(dir);
  const refs = clone === null ? new Map<string, string>() : readRefs(clone);
  const head = refs.get('HEAD') ?? commit;
  const at = (files: string[]): SubmoduleChanges => ({
    changed: files.map((file) => `${path}/${file}`),
    movedTo: head === commit ? null : head,
    unpublished: false,
  });
  // Empty, as after `git submodule deinit`.
  if (!existsSync(dir) || listFolder(dir).length === 0) return at([]);
  const folder = submoduleTrackerFolder(top, path);
  if (head === commit && existsSync(join(folder, 'index'))) {
    // Its config stays as it was written, and comparing files needs no objects.
    return at((await differences(trackerAt(dir, folder))).changed);
  }
  if (clone === null || head === '') return at(listFolder(dir));
  const spare = `${folder}-${crypto.randomUUID()}`;
  try {
    const tracker = openTracker(dir, spare, { common: clone, tip: head });
    const published = [...refs].filter(([name]) => name.startsWith('refs/remotes/')).map(([, object]) => object);
    const input = [head, ...[commit, ...published].filter(Boolean).map((object) => `^${object}`), ''].join('\n');
    const own = await tracker.git.attempt(['rev-list', '-1', '--ignore-missing', '--stdin'], { input });
    const isRead = (await tracker.git.attempt(['read-tree', head])).code === 0;
    if (own.code !== 0 || own.stdout !== '' || !isRead) return { changed: [], movedTo: null, unpublished: true };
    return at((await differences(tracker)).changed);
  } finally {
    await removeFolder(spare);
  }
}
