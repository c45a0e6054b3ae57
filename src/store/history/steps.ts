// The steps of all tasks, from the commits' trailers. Only commits that are new since the last call are read.
import { gitIn, isAncestor } from '../../forge/project-git.ts';
import { git } from '../../os/git.ts';
import { STEP_KINDS, STEP_TRAILER, type Step } from '../../task/steps.ts';
import { SECOND } from '../../task/time.ts';
import { readCache, writeCache } from '../files/cache.ts';
import { resolveCommit } from '../git/repository.ts';

function stepsIn(line: string): Step[] {
  const [seconds, ...values] = line.split(',');
  return values.flatMap((value) => {
    const [task = '', word] = value.split(' ');
    const kind = STEP_KINDS.find((known) => known === word);
    return kind === undefined ? [] : [{ at: Number(seconds) * SECOND, task, kind }];
  });
}

/** Oldest first. */
export async function readSteps(root: string): Promise<Step[]> {
  const head = await resolveCommit(root, 'HEAD');
  if (head === null) return [];
  const cached = readCache<{ head: string; steps: Step[] }>(root, 'steps', '');
  if (cached?.head === head) return cached.steps;
  const known = cached !== null && (await isAncestor(gitIn(root), cached.head, head)) ? cached : null;
  const format = `--format=%at,%(trailers:key=${STEP_TRAILER},valueonly,separator=%x2C)`;
  const range = known === null ? head : `${known.head}..${head}`;
  // The path leaves out another team in the same repository.
  const own = ['--full-history', range, '--', 'queues'];
  const log = await git(root, ['log', '--date-order', '--reverse', format, ...own]);
  const steps = [...(known?.steps ?? []), ...log.split('\n').flatMap(stepsIn)].sort((a, b) => a.at - b.at);
  writeCache(root, 'steps', '', { head, steps });
  return steps;
}
