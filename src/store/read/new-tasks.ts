// A task typed as `## TASK: title` is shown at once, under the ID that the next write will give it.
import * as z from 'zod/mini';
import { hasCode } from '../../os/files.ts';
import { Refusal } from '../../task/problem.ts';
import type { Draft } from '../files/draft.ts';
import { queuePath } from '../files/layout.ts';
import { loadQueueFormat, type QueueFiles } from '../files/queue-files.ts';
import { highestIdInHistory } from '../git/id-history.ts';
import { ignoreLocalFiles, readNote, writeNote } from '../local/notes.ts';
import type { Board } from './board.ts';

const NOTE: string = 'new-tasks';
const typedSchema = z.object({ path: z.string(), heading: z.string() });
type Typed = z.infer<typeof typedSchema>;
/** The first of `places` was shown with the number `first`, and so on. */
const shownSchema = z.object({ first: z.number(), places: z.array(typedSchema) });

/** Where each of `typed` stands. One that was shown keeps its place, also if its title has been retyped. */
function placesOf(typed: Typed[], shown: Typed[]): number[] {
  const free = new Map(shown.entries());
  const take = (fits: (place: Typed) => boolean): number | null => {
    for (const [at, place] of free) if (fits(place) && free.delete(at)) return at;
    return null;
  };
  const kept = typed.map((one) => take(({ path, heading }) => path === one.path && heading === one.heading));
  let next = shown.length;
  return typed.map((one, at) => kept[at] ?? take(({ path }) => path === one.path) ?? next++);
}

/** An ID that was shown must not pass to a task that is typed later, or a command would act on that one. */
export async function numbersForNew(
  files: Draft,
  queues: QueueFiles,
  board: Board,
  first: number,
): Promise<{ byPath: Map<string, number[]>; count: number }> {
  const { unnumberedHeadings } = await loadQueueFormat();
  const typed = board.unnumbered
    .map(queuePath)
    .flatMap((path) =>
      unnumberedHeadings(files.read(path) ?? '', queues.blocksOf(path)).map((heading) => ({ path, heading })),
    );
  const note = readNote(files.root, NOTE, shownSchema);
  const shown = note?.first === first ? note.places : [];
  const [placed, places] = [placesOf(typed, shown), [...shown]];
  const byPath = new Map<string, number[]>();
  for (const [at, one] of typed.entries()) {
    const [place, numbers] = [placed[at] ?? at, byPath.get(one.path) ?? []];
    places[place] = one;
    numbers.push(first + place);
    byPath.set(one.path, numbers);
  }
  try {
    if (JSON.stringify(places) !== JSON.stringify(shown)) {
      ignoreLocalFiles(files.root);
      writeNote(files.root, NOTE, { first, places });
    }
  } catch (error) {
    // A team that cannot be written can still be read.
    if (!hasCode(error, 'EACCES', 'EROFS', 'EPERM', 'ENOSPC')) throw error;
  }
  return { byPath, count: places.length };
}

export async function assumeNumbers(files: Draft, queues: QueueFiles, board: Board): Promise<void> {
  const [{ numberTasks }, highest] = await Promise.all([loadQueueFormat(), highestIdInHistory(files.root)]);
  const { byPath } = await numbersForNew(files, queues, board, Math.max(highest, board.highestId) + 1);
  for (const [path, numbers] of byPath) {
    try {
      files.assume(path, numberTasks(files.read(path) ?? '', numbers, queues.blocksOf(path)).text);
    } catch (error) {
      // With no ID left to give, the other tasks can still be read.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
