// Checks on what a task refers to, before it is written.

import { agentsCalled, isCreated, readNextTask } from '../../schedule/chains.ts';
import type { View } from '../../store/read/view.ts';
import { loopThrough } from '../../task/dependencies.ts';
import { Refusal } from '../../task/problem.ts';
import { requireOneOf } from '../known-names.ts';

/** `id` is null for a task that does not exist yet. */
export function requireDependencies({ board }: View, id: string | null, dependsOn: string[]): void {
  for (const other of dependsOn) {
    const status = board.statusOf(other);
    if (status === 'cancelled')
      throw new Refusal(`${other} was cancelled, so it will never complete`, ['Leave it out.']);
    if (status === null && !board.unusable.has(other) && !board.faulty.has(other)) {
      throw new Refusal(`There is no ${other} to depend on`, ['See the tasks with crewtab list --all.'], 'not-found');
    }
  }
  const loop = id === null ? null : loopThrough(id, dependsOn, board.tasks);
  if (loop !== null)
    throw new Refusal(
      `That would close a loop: ${loop.join(' → ')}`,
      ['One of these tasks must go first.'],
      'conflict',
    );
}

export function requireReviewer({ team }: View, agent: string, reviewer: string): string {
  if (reviewer === agent) throw new Refusal(`${agent} cannot review their own task`, ['Name another agent, or owner.']);
  return requireOneOf('reviewer', reviewer, [...team.settings.agents, 'owner']);
}

export const NEXT_TASK_HELP: string = 'A follow-up to create when it completes: "AGENT OR ROLE: TITLE"';

export function requireNextTasks({ team }: View, entries: string[]): string[] {
  const example = `Example: --next-task "${team.settings.manager}: Announce {{parent_title}}"`;
  for (const entry of entries) {
    const next = readNextTask(entry);
    if (next === null || isCreated(entry)) throw new Refusal(`"${entry}" is not a follow-up`, [example], 'usage');
    if (agentsCalled(next.target, team).length === 0) requireOneOf('agent or role', next.target, team.settings.agents);
  }
  return entries;
}

export function requireProject({ team }: View, project: string): string {
  return requireOneOf('project', project, [...Object.keys(team.settings.projects), 'none']);
}

/** For a new task. With several projects it must name one, or it would be paid for in an empty folder. */
export function chooseProject(view: View, project: string | null, option: string = '--project'): string | null {
  if (project !== null) return requireProject(view, project);
  const names = Object.keys(view.team.settings.projects);
  if (names.length < 2) return null;
  const help = [`Use one of: ${[...names, 'none'].join(', ')}`, `Example: ${option} ${names[0]}`];
  throw new Refusal('The team has several projects, so a task must name its own', help);
}
