import { GitHubError } from '../../forge/github/api.ts';
import { noteRateLimit, readIntake, writeIntake } from '../../store/local/github-notes.ts';
import { isAwayFromPull, isWithdrawn } from '../../task/github-seen.ts';
import { messageOf } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { readIssues } from '../intake/read-issues.ts';
import { issuesToReopen, issuesToTell, tellStatus, tellUndone } from '../intake/tell-status.ts';
import { openVisit, type Visit } from '../intake/visit.ts';
import { withdrawPull } from '../intake/withdraw-pull.ts';

export async function intakeRound(start: Omit<Visit, 'hub'>, withPulls: Task[]): Promise<void> {
  const { runtime, project, github } = start;
  const visit = openVisit(start);
  const note = readIntake(runtime.root, project, github);
  const before = JSON.stringify(note);
  /** One issue or task that cannot be dealt with holds up no other. False if it failed. */
  const apart = (what: string, step: Promise<void>): Promise<boolean> =>
    step.then(
      () => true,
      (error: unknown) => {
        if (error instanceof GitHubError && (error.retryAt !== null || [0, 401].includes(error.status))) throw error;
        runtime.warn(`${what}: ${messageOf(error)}`);
        return false;
      },
    );
  try {
    for (const task of withPulls.filter(isAwayFromPull)) {
      const { completeIfMerged } = await import('../gate/github/merged.ts');
      await apart(`The pull request of ${task.id} was not read`, completeIfMerged(visit, task));
    }
    for (const { task, number } of github.issues ? issuesToReopen(visit) : [])
      await apart(`The issue of ${task.id} was not reopened`, tellUndone(visit, task, number));
    if (github.issues) await readIssues(visit, github.issues, note, apart);
    for (const { task, number } of github.issues ? issuesToTell(visit, note) : [])
      await apart(`An issue of ${github.repo} was not told of its task`, tellStatus(visit, task, number, note));
    const isOver = ({ id }: Task): boolean => visit.view.board.statusOf(id) === 'completed';
    for (const task of withPulls.filter((one) => isWithdrawn(one) && !isOver(one)))
      await apart(`The pull request of ${task.id} still stands`, withdrawPull(visit, task));
  } catch (error) {
    if (!(error instanceof GitHubError) || error.retryAt === null) throw error;
    noteRateLimit(runtime.root, error.retryAt);
  } finally {
    if (JSON.stringify(note) !== before) writeIntake(runtime.root, project, note);
  }
}
