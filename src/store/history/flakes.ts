// The checks that failed and then passed on the same tree, from the trailers of the commits that recorded them.
import { git } from '../../os/git.ts';
import { SECOND } from '../../task/time.ts';

export const FLAKY_CHECK: string = 'Flaky-Check';
export const FLAKY_IN: string = 'Flaky-In';

export interface Flake {
  task: string;
  project: string;
  command: string;
}

/** Newest first. */
export async function readFlakes(root: string, from: number): Promise<Flake[]> {
  const commits = await git(root, [
    'rev-list',
    `--grep=^${FLAKY_CHECK}: `,
    `--max-age=${Math.floor(from / SECOND)}`,
    'HEAD',
    '--',
  ]);
  if (commits === '') return [];
  const values = ['Task', FLAKY_IN, FLAKY_CHECK].map((key) => `%(trailers:key=${key},valueonly,separator=%x20)`);
  // The path leaves out another team in the same repository.
  const flags = ['--no-walk=unsorted', '--stdin', `--format=${values.join('%x00')}`];
  const log = await git(root, ['log', ...flags, '--', 'workspace'], { input: `${commits}\n` });
  return log.split('\n').flatMap((line) => {
    const [task, project, command] = line.split('\0');
    return task && project && command ? [{ task, project, command }] : [];
  });
}
