import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readText } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { commonDirOf } from '../../os/git-operation.ts';
import type { Settings } from '../../team/settings.ts';

/** A project's `path` is from the team's root, or from `~`. */
export function projectFolder(root: string, path: string): string {
  return resolve(root, path.replace(/^~(?=\/|$)/, homedir()));
}

/** The git folder that this folder's worktrees share. With no process, because every heartbeat asks. */
function sharedGitFolder(folder: string): string | null {
  const entry = statSync(join(folder, '.git'), { throwIfNoEntry: false });
  if (entry === undefined) {
    const isBare = readText(join(folder, 'HEAD'))?.startsWith('ref: ');
    return isBare || folder === dirname(folder) ? null : sharedGitFolder(dirname(folder));
  }
  const named = entry.isFile() ? readText(join(folder, '.git'))?.replace('gitdir:', '').trim() : '.git';
  const gitDir = resolve(folder, named ?? '');
  return realPath(commonDirOf(gitDir));
}

/** The project whose repository holds the team too. There, a task could change its own rules. */
export function projectAround(root: string, { projects }: Settings): string | null {
  const own = sharedGitFolder(root);
  const isOwn = (folder: string): boolean => {
    try {
      return statSync(folder).isDirectory() && sharedGitFolder(realPath(folder)) === own;
    } catch {
      // A project that cannot be read is reported when it is opened.
      return false;
    }
  };
  return Object.entries(projects).find(([, { path }]) => own && isOwn(projectFolder(root, path)))?.[0] ?? null;
}
