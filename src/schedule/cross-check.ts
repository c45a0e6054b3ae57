import { findLoops } from '../task/dependencies.ts';
import { isGoal } from '../task/goal.ts';
import { oneLine } from '../task/notices.ts';
import type { Problem } from '../task/problem.ts';
import { isFinished, type Task } from '../task/task.ts';
import type { Settings } from '../team/settings.ts';
import { REPEAT_HELP, readRepeat } from './recurrence/read-repeat.ts';
import { projectOf } from './team-state.ts';

type Placed = Pick<Task, 'id' | 'path' | 'line'>;

/** It stands at its task's heading. `about` is the field, and in a list of tasks the one that is meant. */
export type FieldProblem = Problem & { about?: { field: keyof Task; id?: string } };

export interface CrossCheck {
  problems: FieldProblem[];
  doubled: Set<string>;
  /** Readable, but not to be started. */
  faulty: Set<string>;
}

function problemAt(task: Placed, message: string, ...help: string[]): Problem {
  return {
    path: task.path,
    line: task.line,
    column: 1,
    message: `${task.id} ${message}`,
    help,
    severity: 'error',
    task: task.id,
  };
}

function unknownNames(task: Task, settings: Settings): FieldProblem[] {
  const problems: FieldProblem[] = [];
  if (!settings.agents.includes(task.agent)) {
    const help = `Add ${task.agent} to agents in crewtab.yaml, or move the task: crewtab assign ${task.id} ${settings.manager}`;
    problems.push(problemAt(task, `is in the queue of an unknown agent "${task.agent}"`, help));
  }
  const projects = Object.keys(settings.projects);
  if (task.project === null && projects.length > 1 && !isGoal(task)) {
    const help = [`Use one of: ${[...projects, 'none'].join(', ')}`, `Example: - **Project**: ${projects[0]}`];
    problems.push(problemAt(task, 'names no project, and the team has several', ...help));
  }
  if (task.reviewer === null && task.project === null) return problems;
  const reviewers = [...settings.agents.filter((agent) => agent !== task.agent), 'owner'];
  if (task.reviewer !== null && !reviewers.includes(task.reviewer)) {
    const message =
      task.reviewer === task.agent ? 'has its assignee as its reviewer' : `has an unknown reviewer "${task.reviewer}"`;
    const help = [`Use one of: ${reviewers.join(', ')}`, `Example: - **Reviewer**: ${reviewers[0]}`];
    problems.push({ ...problemAt(task, message, ...help), about: { field: 'reviewer' } });
  }
  if (task.project !== null && task.project.toLowerCase() !== 'none' && projectOf(task, settings) === null) {
    const names = [...projects, 'none'];
    const help = [`Use one of: ${names.join(', ')}`, `Example: - **Project**: ${names[0]}`];
    problems.push({
      ...problemAt(task, `has an unknown project "${task.project}"`, ...help),
      about: { field: 'project' },
    });
  }
  return problems;
}

function badRepeat(task: Task): FieldProblem[] {
  if (task.repeat === null || readRepeat(task.repeat) !== null) return [];
  const message = `has a Repeat that is no schedule: "${oneLine(task.repeat, 80)}"`;
  return [{ ...problemAt(task, message, REPEAT_HELP, 'Example: - **Repeat**: 0 9 * * 1'), about: { field: 'repeat' } }];
}

/**
 * The problems that no single queue shows. `archiveOf` gives the archive file that holds an ID.
 * With no settings, names and dependencies go unchecked.
 */
export function crossCheck(
  tasks: Task[],
  broken: Placed[],
  archiveOf: (id: string) => string | null,
  settings: Settings | null,
): CrossCheck {
  const result: CrossCheck = { problems: [], doubled: new Set(), faulty: new Set() };
  const first = new Map<string, Placed>();
  for (const task of [...tasks, ...broken]) {
    const twin = first.get(task.id);
    const other = twin ? `${twin.path}:${twin.line}` : archiveOf(task.id);
    if (twin === undefined) first.set(task.id, task);
    if (other === null) continue;
    result.doubled.add(task.id);
    result.problems.push(
      problemAt(task, `is also the ID of the task at ${other}`, 'Renumber the newer one: crewtab lint --fix'),
    );
  }
  for (const task of tasks.filter((task) => !isFinished(task))) {
    const isMissing = (id: string): boolean => settings !== null && !first.has(id) && archiveOf(id) === null;
    const missing = task.dependsOn.filter(isMissing);
    const help = 'Correct or remove it. Example: - **Depends On**: none';
    const problems = [
      ...badRepeat(task),
      ...(settings === null ? [] : unknownNames(task, settings)),
      ...task.parts
        .filter(isMissing)
        .map((id) => problemAt(task, `has the part ${id}, which does not exist`, 'Remove it from Planned Parts')),
      ...(task.partOf !== null && isMissing(task.partOf)
        ? [problemAt(task, `is part of ${task.partOf}, which does not exist`, 'Correct or remove its Part Of')]
        : []),
      ...missing.map(
        (id): FieldProblem => ({
          ...problemAt(task, `depends on ${id}, which does not exist`, help),
          about: { field: 'dependsOn', id },
        }),
      ),
    ];
    if (problems.length > 0) result.faulty.add(task.id);
    result.problems.push(...problems);
  }
  for (const loop of findLoops(tasks)) {
    const task = first.get(loop[0] ?? '');
    const help = `Remove one link: crewtab unblock ${loop[0]} --without ${loop[1]}`;
    if (task)
      result.problems.push({
        ...problemAt(task, `is in a dependency loop: ${loop.join(' → ')}`, help),
        severity: 'warning',
        about: { field: 'dependsOn', id: loop[1] },
      });
  }
  return result;
}
