// Where the agent's own git has taken a checkout. Its refs and objects are read as data.
import { join } from 'node:path';
import type { Git } from '../../forge/project-git.ts';
import { readRefs } from './clone-folder.ts';
import type { State } from './state.ts';

const withClone = (dir: string): { env: Record<string, string> } => ({
  env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(dir, '.git/objects')) },
});

/** The stash, and the branches and the start of a bisect that have commits which HEAD lacks. */
export async function shelvedIn(git: Git, dir: string, { openedOn }: State): Promise<string[]> {
  const refs = readRefs(join(dir, '.git'));
  const head = refs.get('HEAD') ?? openedOn;
  const shelved: string[] = [];
  for (const [name, commit] of refs) {
    if (!/^refs\/(stash|bisect\/bad|heads\/)/.test(name) || [head, openedOn].includes(commit)) continue;
    const { code, stdout } = await git.attempt(['rev-list', '-1', commit, '--not', head, openedOn], withClone(dir));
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
export async function baseOfFiles(git: Git, dir: string, { saved, openedOn }: State, tree: string): Promise<string> {
  const head = readRefs(join(dir, '.git')).get('HEAD');
  if (head === undefined || [openedOn, saved.commit].includes(head)) return openedOn;
  const older = (await git.attempt(['merge-base', head, openedOn], withClone(dir))).stdout.trim();
  if (['', openedOn].includes(older)) return openedOn;
  // `git reset --soft` takes HEAD back and leaves the files.
  const [fromOlder, fromBase] = await Promise.all([distance(git, older, tree), distance(git, openedOn, tree)]);
  return fromOlder <= fromBase ? older : openedOn;
}
