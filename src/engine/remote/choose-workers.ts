import { projectsOf } from '../../job/worker/job-projects.ts';
import type { Order } from '../../job/worker/methods.ts';
import type { Pause } from '../../schedule/pauses.ts';
import { workersFor } from '../../schedule/worker-pauses.ts';
import { runnerName } from '../../team/values.ts';

/**
 * Which of a label's workers may take the job. Checks cost nothing, so they go somewhere whatever is paused. They keep
 * away from where they have failed, the latest most of all, so that no task is sent back for what one machine lacks.
 */
export function chooseWorkers(job: Order['job'], workers: string[], active: Pause[], failedOn: string[]): string[] {
  const fit = workersFor('project', projectsOf(job).own?.name ?? null, workers, active);
  if ('agent' in job) return workersFor('runner', runnerName(job.agent.runner), fit, active);
  return failedOn.reduceRight(
    (left, failed) => (left.some((worker) => worker !== failed) ? left.filter((worker) => worker !== failed) : left),
    fit.length > 0 ? fit : workers,
  );
}
