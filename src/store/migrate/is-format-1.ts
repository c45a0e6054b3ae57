import { tryGit } from '../../os/git.ts';
import type { Draft } from '../files/draft.ts';
import { SETTINGS } from '../files/layout.ts';

/**
 * For settings that name no format. Two such teams are not in format 1: one that was typed and that no crewtab has
 * written to, and one whose settings had the line and lost it.
 */
export async function isFormat1(files: Draft): Promise<boolean> {
  const last = async (filter: string, path: string): Promise<string> =>
    (await tryGit(files.root, ['log', '-1', '-s', '--format=%H %s', filter, 'HEAD', '--', path])).stdout;
  const [marked, written] = await Promise.all([
    last('-G(^|[{,]) *"?format"? *: *[2-9]', SETTINGS),
    files.list('records').length > 0 || last('--grep=^Actor: ', '.'),
  ]);
  // To revert the migration puts the files back too.
  return marked === '' ? Boolean(written) : /^\w+ Revert "/.test(marked);
}
