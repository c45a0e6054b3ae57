// A checkout has none of the owner's filters, so a file that one of them would encrypt is saved as plain text.
import { noteIn } from './git-folders.ts';
import type { Repository } from './project.ts';
import { nulSeparated } from './project-git.ts';

/** As git-crypt, transcrypt, SOPS and git-agecrypt name theirs. */
const ENCRYPTS: RegExp = /crypt|sops/;

export async function meantToBeEncrypted({ git, common }: Repository, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || !ENCRYPTS.test(noteIn(common, 'config') ?? '')) return [];
  const answers = await git.run(['check-attr', '-z', '--stdin', 'filter'], { input: nulSeparated(paths) });
  const filters = [...answers.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)];
  return filters.flatMap(([, path = '', filter = '']) => (ENCRYPTS.test(filter) ? path : []));
}
