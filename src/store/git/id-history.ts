import { tryGit } from '../../os/git.ts';

/** On each commit that gives out IDs. */
export const HIGHEST_ID_TRAILER: string = 'Highest-Task';

const HEADING = /^[+-]#{2,3}\s+task[\s_#-]*0*(\d{1,9})\b/gim;

/** The highest task number in the history, so that the ID of a deleted task is not given out again. */
export async function highestIdInHistory(root: string, tip = 'HEAD'): Promise<number> {
  const format = `--format=%H %(trailers:key=${HIGHEST_ID_TRAILER},valueonly)`;
  const last = await tryGit(root, ['log', '-1', `--grep=^${HIGHEST_ID_TRAILER}: `, format, tip, '--', '.']);
  const [commit, recorded] = last.stdout.trim().split(/\s+/);
  // Since then, only people's own edits can have brought in a higher one.
  const byPeople = ['--invert-grep', '--grep=^Actor: ', commit ? `${commit}..${tip}` : tip];
  const patches = ['--format=', '--patch', '--unified=0', '--no-ext-diff'];
  const { stdout } = await tryGit(root, ['log', ...patches, ...byPeople, '--', ':(glob)queues/*/TASK_QUEUE.md']);
  return [...stdout.matchAll(HEADING)].reduce(
    (highest, [, digits]) => Math.max(highest, Number(digits)),
    Number(recorded ?? 0),
  );
}
