import * as z from 'zod/mini';
import { type CiJob, readCi } from '../../../forge/github/ci.ts';
import { explainFailure } from '../../../forge/github/job-log.ts';
import { openRepository } from '../../../forge/project.ts';
import type { CheckFailure } from '../../../schedule/gate.ts';
import { readNote, writeNote } from '../../../store/local/notes.ts';
import { pushedNote } from '../../../store/local/task-notes.ts';
import { Refusal } from '../../../task/problem.ts';
import { describeDuration, HOUR } from '../../../task/time.ts';
import { type CheckResult, NOTHING_TO_CHECK } from '../checks.ts';
import type { Visit } from './visit.ts';

/** GitHub's own limit on a job. */
const LONGEST_CI: number = 6 * HOUR;
const LOGS: number = 3;
const LOG_CHARACTERS: number = 7000;

/** `failedIn` counts the author's sessions until the commit first failed. */
const pushedSchema = z.object({ commit: z.string(), at: z.number(), failedIn: z.optional(z.number()) });

/** The jobs that fail only with the task's work, or else one that fails without it too. Null if none says why. */
export async function failureIn({ hub, project, remote }: Visit, jobs: CiJob[]): Promise<CheckFailure | null> {
  const failed = jobs.filter(({ state }) => state === 'failed');
  if (failed.length === 0) return null;
  const onMain = (await readCi(hub, (await openRepository(project)).tip, remote.github.ignore_jobs)).jobs;
  const own = failed.filter(({ name }) => !onMain.some((other) => other.name === name && other.state === 'failed'));
  const shown = own.length > 0 ? own.slice(0, LOGS) : failed.slice(0, 1);
  const told: { name: string; account: string }[] = [];
  for (const job of shown) {
    const account = await explainFailure(hub, job, LOG_CHARACTERS / shown.length);
    if (account !== null) told.push({ name: job.name, account });
  }
  if (told[0] === undefined) return null;
  const accounts = told.map(({ name, account }) => `${name}: ${account}`);
  const others = own.slice(LOGS).map(({ name }) => name);
  if (others.length > 0) accounts.push(`These failed too: ${others.join(', ')}`);
  return {
    kind: own.length > 0 ? 'failed' : 'fails-on-main',
    command: `${told[0].name} (CI)`,
    output: accounts.join('\n\n'),
  };
}

/** Null while CI has not ended, or may not have begun. */
export async function ciResult(visit: Visit, commit: string): Promise<CheckResult | null> {
  const { run, team, task, hub, remote } = visit;
  const { jobs, actionsBegan } = await readCi(hub, commit, remote.github.ignore_jobs);
  const failure = await failureIn(visit, jobs);
  const note = pushedNote(task.id);
  const now = run.runtime.now();
  const noted = readNote(team.root, note, pushedSchema);
  const pushed: z.infer<typeof pushedSchema> = noted?.commit === commit ? noted : { commit, at: now };
  const orIgnore = 'or name it in github.ignore_jobs.';
  if (failure?.kind === 'failed') {
    // Each further session would be paid to find the same.
    if ((pushed.failedIn ?? task.attempts) !== task.attempts) {
      throw new Refusal(
        `"${failure.command}" failed, and ${task.agent} found nothing to change. Run it again on GitHub, reject the work, ${orIgnore}`,
      );
    }
    writeNote(team.root, note, { ...pushed, failedIn: task.attempts });
  } else if (pushed !== noted) writeNote(team.root, note, pushed);
  if (failure) return failure;
  const unexplained = jobs.find(({ state }) => state === 'failed');
  if (unexplained) {
    throw new Refusal(
      `CI's "${unexplained.name}" failed with no log that the token may read, as when Actions is not paid for. Run it again on GitHub, ${orIgnore}`,
    );
  }
  const waited = Math.abs(now - pushed.at);
  const stuck = jobs.find(({ state }) => state === 'stuck');
  const pending = jobs.find(({ state }) => state === 'pending');
  if (stuck) throw new Refusal(`CI's "${stuck.name}" ended as ${stuck.ending}. Run it again on GitHub, ${orIgnore}`);
  if (pending && waited > LONGEST_CI) {
    throw new Refusal(
      `CI's "${pending.name}" has not ended after ${describeDuration(LONGEST_CI)}. Look into it, ${orIgnore}`,
    );
  }
  return pending || (!actionsBegan && waited < remote.github.ci_start) ? null : NOTHING_TO_CHECK;
}
