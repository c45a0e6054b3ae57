import type { Git } from '../project-git.ts';

/**
 * Where the branch was before the pull request at `head` was merged as `merged`. That is not always its parent: a rebase
 * puts each commit there anew, with its author, date and subject, and GitHub names only the last.
 */
export async function mergedOnto(git: Git, merged: string, head: string): Promise<string | undefined> {
  const log = async (...args: string[]): Promise<string[][]> => {
    const { stdout } = await git.attempt(['log', '--format=%H%x00%at %ae %s', ...args, '--']);
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('\0'));
  };
  const own = (await log(head, `^${merged}`)).map(([, mark]) => mark);
  const earlier = await log('--first-parent', '--skip=1', `--max-count=${own.length + 1}`, merged);
  return earlier.find(([, mark]) => !own.includes(mark))?.[0];
}
