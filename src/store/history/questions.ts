import { tryGit } from '../../os/git.ts';
import { QUESTION_TRAILER } from '../git/trailers.ts';

/** So that the ID of a question that has left the owner's inbox is not given out again. */
export async function highestQuestionInHistory(root: string): Promise<number> {
  const format = `--format=%(trailers:key=${QUESTION_TRAILER},valueonly)`;
  const { stdout } = await tryGit(root, ['log', '-1', `--grep=^${QUESTION_TRAILER}: `, format, '--', '.']);
  return Math.max(0, ...(stdout.match(/\d+/g) ?? []).map(Number));
}
