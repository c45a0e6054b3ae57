// A task typed as `## TASK: title` is shown at once, under the ID that the next write will give it.
import { Refusal } from '../../task/problem.ts';
import type { Draft } from '../files/draft.ts';
import { queuePath } from '../files/layout.ts';
import { loadQueueFormat, type QueueFiles } from '../files/queue-files.ts';
import { highestIdInHistory } from '../git/id-history.ts';
import type { Board } from './board.ts';

export async function assumeNumbers(files: Draft, queues: QueueFiles, board: Board): Promise<void> {
  const [{ numberTasks }, highest] = await Promise.all([loadQueueFormat(), highestIdInHistory(files.root)]);
  let next = Math.max(highest, board.highestId) + 1;
  for (const path of board.unnumbered.map(queuePath)) {
    try {
      const { text, ids } = numberTasks(files.read(path) ?? '', next, queues.blocksOf(path));
      files.assume(path, text);
      next += ids.length;
    } catch (error) {
      // With no ID left to give, the other tasks can still be read.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
