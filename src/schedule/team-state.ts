// schedule/: what should happen when. Pure, and imports team/ and task/ only.

import type { Mode } from '../task/actor.ts';
import type { StatusOf } from '../task/dependencies.ts';
import type { ReviewPolicy } from '../task/review-policy.ts';
import type { Task } from '../task/task.ts';
import type { Role } from '../team/role.ts';
import type { Settings } from '../team/settings.ts';
import type { Pace } from './pacing.ts';
import type { Pause } from './pauses.ts';
import type { Spending } from './spending.ts';

/** A call of a model, a pass through the gate (checks, then the merge) or a publish that has not been closed. */
export interface Running {
  mode: Mode | 'gate' | 'publish';
  agent: string;
  task: string | null;
  budgetUsd: number;
}

/** All that a plan depends on. */
export interface TeamState {
  now: number;
  settings: Settings;
  /** Only the roles that loaded and that their runner can enforce. */
  roles: Map<string, Role>;
  tasks: Task[];
  statusOf: StatusOf;
  /** Tasks that must be left alone, because they or their queue have an error. */
  faulty: Set<string>;
  running: Running[];
  spending: Spending[];
  /** For each open goal that has a budget, all that it has spent. */
  goalSpending: Map<string, number>;
  /** For each of those, a session whose cost is missing from that sum. */
  uncountedCalls?: Map<string, Spending | undefined>;
  pauses: Pause[];
  paces: Pace[];
  /** For each agent, the order that its triage chose. */
  orders: Map<string, string[]>;
  /** Submitted tasks whose merge was tried, and had to wait, since their last heartbeat. */
  waitingAtGate: Set<string>;
  /** Each label's workers, or why it has none, as last heard. */
  workers?: Map<string, string[] | { lack: string }>;
  /** Why the machine has no room for another process, if so. */
  shortage: string | null;
}

export function reviewPolicy(settings: Settings, roles: Map<string, Role>): ReviewPolicy | null {
  if (settings.review === 'none') return null;
  const levels = new Map([...roles].map(([name, role]) => [name, role.level]));
  const { reviewer, checklist } = settings.review;
  return { reviewer: reviewer ?? settings.manager, manager: settings.manager, levels, checklist };
}

/** A team's only project is every task's default, and `none` opts out. */
export function projectOf(task: Pick<Task, 'project'>, settings: Settings): string | null {
  const names = Object.keys(settings.projects);
  if (task.project === null) return names.length === 1 ? (names[0] ?? null) : null;
  return names.find((name) => name.toLowerCase() === task.project?.toLowerCase()) ?? null;
}
