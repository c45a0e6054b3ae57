// Keeps what setup made apart from the work: notes it before the agent begins, and clears it before setup runs again.
import { join, posix } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { CHECKPOINT, contentOf, entryAt, filesInIgnored, INSTALLED, isIn } from './find-work.ts';
import type { State } from './state.ts';
import { submoduleChanges } from './submodule-changes.ts';
import { differences, isWithin, type Tracker } from './tracker.ts';

type Made = Pick<State, 'made' | 'madeIgnored' | 'madeInside' | 'neverWork' | 'setUpAt'>;

/** All work was saved before, so whatever differs from it now is not the agent's, except what it had to leave. */
export async function noteWhatWasMade(
  tracker: Tracker,
  state: State,
  copies: string[],
  ranSetup: boolean,
): Promise<Made> {
  const { dir } = tracker;
  const left = [...state.left.ignored, ...state.left.submodules];
  const isMade = (path: string): boolean => !isIn(left, path) && !CHECKPOINT.test(path);
  const seen = await differences(tracker);
  const inner = await Promise.all(state.submodules.map((submodule) => submoduleChanges(dir, submodule)));
  const changed = [...seen.changed, ...inner.flatMap((each) => each.changed)].filter(isMade);
  const ignored = seen.ignored.filter(isMade);
  const installed = [...changed, ...ignored].flatMap((path) => INSTALLED.exec(path)?.[0] ?? []);
  const files = changed.filter((path) => !INSTALLED.test(path));
  const links = [...files, ...ignored].filter((path) => entryAt(dir, path)?.isSymbolicLink());
  const moved = state.submodules.flatMap(({ path }, at) => (isMade(path) ? [[path, inner[at]?.movedTo ?? '']] : []));
  return {
    made: Object.fromEntries([...files.map((path) => [path, contentOf(dir, path)]), ...moved]),
    neverWork: [...new Set([...copies.map((path) => posix.normalize(path)), ...installed, ...links])],
    ...(ranSetup
      ? {
          madeIgnored: ignored,
          madeInside: (await filesInIgnored(tracker, ignored)).filter(isMade),
          setUpAt: Date.now(),
        }
      : { madeIgnored: state.madeIgnored, madeInside: state.madeInside, setUpAt: state.setUpAt }),
  };
}

/** Setup is written for a new checkout: run twice, `ln -s ../data data` would write into the owner's folder. */
export async function clearWhatWasMade({ git, dir }: Tracker, { left }: State): Promise<void> {
  const kept = [...left.ignored, ...left.submodules];
  const clear = async (path: string): Promise<void> => {
    if (isIn(kept, path)) return;
    const holdsKept = kept.some((each) => isWithin(each, path)) && entryAt(dir, path)?.isDirectory();
    if (!holdsKept) return removeFolder(join(dir, path));
    for (const name of listFolder(join(dir, path))) await clear(`${path}/${name}`);
  };
  for (const path of await git.list(['ls-files', '-z', '--others', '--directory']))
    await clear(path.replace(/\/$/, ''));
}
