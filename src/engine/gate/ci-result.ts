import * as z from 'zod/mini';
import type { GitHub } from '../../forge/github/api.ts';
import { readCi } from '../../forge/github/ci.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { pushedNote } from '../../store/local/task-notes.ts';
import { Refusal } from '../../task/problem.ts';
import { describeDuration, HOUR } from '../../task/time.ts';
import { type CheckResult, NOTHING_TO_CHECK } from './checks.ts';
import type { Pass } from './decide.ts';

/** GitHub's own limit on a job. */
const LONGEST_CI: number = 6 * HOUR;

/** Null while CI has not ended, or may not have begun. */
export async function ciResult(
  { run, team, task }: Pass,
  project: Project,
  hub: GitHub,
  commit: string,
): Promise<CheckResult | null> {
  const jobs = await readCi(hub, commit);
  const failed = jobs.find(({ state }) => state === 'failed');
  if (failed) {
    const onMain = await readCi(hub, (await openRepository(project)).tip);
    const inherited = onMain.some(({ name, state }) => name === failed.name && state === 'failed');
    return { kind: inherited ? 'fails-on-main' : 'failed', command: `${failed.name} (CI)`, output: failed.detail };
  }
  const note = pushedNote(task.id);
  const now = run.runtime.now();
  const earlier = readNote(team.root, note, z.object({ commit: z.string(), at: z.number() }));
  const waited = earlier?.commit === commit ? now - earlier.at : 0;
  if (earlier?.commit !== commit) writeNote(team.root, note, { commit, at: now });
  const stuck = jobs.find(({ state }) => state === 'stuck');
  const pending = jobs.find(({ state }) => state === 'pending');
  if (stuck) throw new Refusal(`CI's "${stuck.name}" ended as ${stuck.detail.split('\n')[0]}. Run it again on GitHub.`);
  if (pending && waited > LONGEST_CI) {
    throw new Refusal(`CI's "${pending.name}" has not ended after ${describeDuration(LONGEST_CI)}`);
  }
  return pending || (jobs.length === 0 && waited < (project.github?.ci_start ?? 0)) ? null : NOTHING_TO_CHECK;
}
