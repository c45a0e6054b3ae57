import { oneLine } from '../task/notices.ts';
import { isFinished, type Task } from '../task/task.ts';
import { agentsCalled, isCreated, readNextTask } from './chains.ts';
import type { FieldProblem } from './cross-check.ts';
import type { TeamState } from './team-state.ts';

/** The entries of Next Tasks that would reach nobody. With no roster, any name will do. */
export function unreadFollowUps(tasks: Task[], roster: Pick<TeamState, 'settings' | 'roles'> | null): FieldProblem[] {
  const example = `Write who does it first, as in: - ${roster?.settings.manager ?? 'sage'}: Announce it`;
  return tasks.flatMap(({ id, path, line, status, nextTasks }) =>
    nextTasks.flatMap((entry): FieldProblem[] => {
      if (isFinished({ status }) || isCreated(entry)) return [];
      const next = readNextTask(entry);
      if (next !== null && (roster === null || agentsCalled(next.target, roster).length > 0)) return [];
      const message = `${id} has an entry in Next Tasks that names no agent or role: "${oneLine(entry, 80)}"`;
      const about = { field: 'nextTasks' } as const;
      return [{ path, line, column: 1, message, help: [example], severity: 'warning', task: id, about }];
    }),
  );
}
