import * as z from 'zod/mini';
import { git } from '../../os/git.ts';
import { isFinished, type Task, taskNumber } from '../../task/task.ts';
import { readNote, writeNote } from '../local/notes.ts';
import { queuesAt } from './past-queues.ts';

const BORN_FINISHED: string = 'born-finished';

/** False for a task that was finished when it was typed or imported. Git is asked once about each. */
export async function wasOpen(root: string, { id, path }: Task): Promise<boolean> {
  const known = readNote(root, BORN_FINISHED, z.array(z.string())) ?? [];
  if (known.includes(id)) return false;
  const heading = `^[ #]*#[^a-z]*task[ _#-]*0*${taskNumber(id)}([^0-9]|$)`;
  const found = await git(root, ['log', '-1', '-s', '-i', `-G${heading}`, '--format=%H %P', '--', path]);
  // The commit that last wrote its heading, and the one before in case it only changed the title.
  for (const commit of found.match(/\w+/g) ?? []) {
    const queues = await queuesAt(root, commit, (place) => place.path === path);
    if (queues.some(({ tasks }) => tasks.some((task) => task.id === id && !isFinished(task)))) return true;
  }
  writeNote(root, BORN_FINISHED, [...known, id]);
  return false;
}
