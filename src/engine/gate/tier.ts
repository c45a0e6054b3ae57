// How much review a change needs.
import { binaryPaths, type ChangedFile, type TwoTrees } from '../../forge/changed-files.ts';
import type { Project } from '../../forge/project.ts';
import { HOOK_FILES, isDocument, isGenerated, isPicture, NEVER_UNREAD } from '../../task/file-kinds.ts';
import { GUARDED_PATHS, type Tier, tierOf } from '../../task/review-policy.ts';
import type { Settings } from '../../team/settings.ts';

const LARGEST_UNREAD: number = 2 ** 20;

/** Work that changed no code has no checks behind it. */
export function tierWithoutCode({ review }: Settings): Tier {
  return review === 'none' ? 1 : 2;
}

/** `fromProject` gives a path from the project's folder, which is where globs and commands start. */
export async function tierOfChange(
  { review }: Settings,
  project: Project,
  trees: TwoTrees,
  files: ChangedFile[],
  fromProject: (path: string) => string,
): Promise<Tier> {
  if (review === 'none') return 1;
  const { globMatcher } = await import('../../team/globs.ts');
  const isListed = globMatcher(review.tier1);
  const mustBeRead = globMatcher(NEVER_UNREAD, { nocase: true });
  const isGuarded = globMatcher([...GUARDED_PATHS, ...HOOK_FILES, ...review.tier3], { nocase: true });
  const commands = [...project.setup, ...project.checks];
  // Whatever the globs say, green checks vouch only for small, ordinary files that the checks do not run.
  const mayGoUnread = ({ path, before, after }: ChangedFile): boolean => {
    const own = fromProject(path);
    const isRun = !isDocument(own) && commands.some((command) => command.includes(own));
    const isOrdinary = [before, after].every(
      (end) => end === null || (end.kind === 'file' && end.bytes <= LARGEST_UNREAD),
    );
    return isListed(own) && isOrdinary && !isRun && !mustBeRead(own) && (isDocument(own) || !isGenerated(own));
  };
  const arePlain = files.every(mayGoUnread) && [...(await binaryPaths(trees))].every(isPicture);
  const paths = files.map(({ path }) => fromProject(path));
  return tierOf(
    paths,
    () => arePlain,
    (path) => path.startsWith('../') || isGuarded(path),
  );
}
