// What was merged for each task, from the trailers of the commits that completed them.
import { git } from '../../os/git.ts';
import { SECOND } from '../../task/time.ts';
import { REVERTED_TRAILER } from '../git/trailers.ts';
import { commitsWith } from './commit-index.ts';

/** The commit that a task's own was put on. */
export const ONTO_TRAILER: string = 'Merged-Onto';

export interface Merge {
  task: string;
  project: string;
  commit: string;
  /** Null in format 1. */
  onto: string | null;
  at: number;
  reverted: boolean;
}

/** Newest first: all, or one task's. */
export async function readMerges(root: string, id?: string): Promise<Merge[]> {
  const values = ['Task', 'Merged', REVERTED_TRAILER, ONTO_TRAILER].map(
    (key) => `%(trailers:key=${key},valueonly,separator=%x20)`,
  );
  const filter = ['--grep=^Merged: ', `--grep=^${REVERTED_TRAILER}: `];
  const commits = await (id
    ? commitsWith(root, id, ['Task', REVERTED_TRAILER])
    : git(root, ['rev-list', ...filter, 'HEAD', '--']));
  if (commits === '') return [];
  // Another team in the same repository has the same IDs. In the first step, a path would cost a diff of every commit.
  const flags = ['--no-walk=unsorted', '--stdin', `--format=%at%x00${values.join('%x00')}`];
  const log = await git(root, ['log', ...flags, '--', 'queues'], { input: `${commits}\n` });
  const undone = new Set<string>();
  return log.split('\n').flatMap((line): Merge[] => {
    const [seconds, tasks = '', merged = '', reverted = '', onto] = line.split('\0');
    undone.add(reverted);
    // The first Task trailer names the task that was merged, and the others those that it changed.
    const [task] = tasks.split(' ');
    const [, project, commit] = /^(.+) ([0-9a-f]{40,64})$/.exec(merged) ?? [];
    if (!task || !project || !commit || (id && task !== id)) return [];
    return [{ task, project, commit, onto: onto || null, at: Number(seconds) * SECOND, reverted: undone.has(task) }];
  });
}
