// Where the agent's own git has taken a checkout. Its refs and objects are read as data.
import { join } from 'node:path';
import type { Git } from '../../forge/project-git.ts';
import { readRefs } from './clone-folder.ts';
import type { State } from './state.ts';

const withClone = (dir: string): { env: Record<string, string> } => ({
  env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(dir, '.git/objects')) },
});

/** The stash, and the branches that have commits which HEAD lacks. */
export async function shelvedIn(git: Git, dir: string, { saved }: State): Promise<string[]> {
  const refs = readRefs(join(dir, '.git'));
  const head = refs.get('HEAD') ?? saved.base;
  const shelved: string[] = [];
  for (const [name, commit] of refs) {
    if (!/^refs\/(stash|heads\/)/.test(name) || [head, saved.base].includes(commit)) continue;
    const { code, stdout } = await git.attempt(['rev-list', '-1', commit, '--not', head, saved.base], withClone(dir));
    if (code !== 0 || stdout !== '') shelved.push(name.replace(/^refs\/(heads\/)?/, ''));
  }
  return shelved;
}

async function distance(git: Git, commit: string, tree: string): Promise<number> {
  const counts = (await git.run(['diff-tree', '-r', '--shortstat', commit, tree])).match(/\d+/g) ?? [];
  return counts.reduce((sum, count) => sum + Number(count), 0);
}

/**
 * The commit of the project that the files were made from. After a checkout of an older one, or a bisect, that is no
 * longer the base: compared with the base, the files would undo every commit since.
 */
export async function baseOfFiles(git: Git, dir: string, { saved }: State, tree: string): Promise<string> {
  const head = readRefs(join(dir, '.git')).get('HEAD');
  if (head === undefined || [saved.base, saved.commit].includes(head)) return saved.base;
  const older = (await git.attempt(['merge-base', head, saved.base], withClone(dir))).stdout.trim();
  if (['', saved.base].includes(older)) return saved.base;
  // `git reset --soft` takes HEAD back and leaves the files.
  const [fromOlder, fromBase] = await Promise.all([distance(git, older, tree), distance(git, saved.base, tree)]);
  return fromOlder <= fromBase ? older : saved.base;
}
