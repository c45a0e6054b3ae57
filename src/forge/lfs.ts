import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './project-git.ts';

/** The arguments of `git lfs` that get all of a commit's files, whatever the owner's git leaves out. */
export const FETCH_LFS: string[] = ['fetch', '--include=', '--exclude='];

/** A clone has no folder for LFS if the project took it up later. The first fetch makes one, which checkouts go by. */
export async function usesLfs(git: Git, commit: string): Promise<boolean> {
  if (existsSync(join(await git.run(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'lfs'))) return true;
  const search = ['grep', '-qE', '^[^#]*[[:space:]]filter=lfs', commit, '--', ':(top,glob)**/.gitattributes'];
  return (await git.attempt(search, { env: { GIT_LITERAL_PATHSPECS: '0' }, about: [commit] })).code === 0;
}
