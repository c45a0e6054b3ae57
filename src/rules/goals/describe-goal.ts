// A goal as every front end shows it.
import type { Plan, PlanStep } from '../../format/plan/read-plan.ts';
import type { Estimate } from '../../schedule/estimate.ts';
import { type Cost, costOf } from '../../schedule/task-outcomes.ts';
import { documentPath, planPath } from '../../store/files/layout.ts';
import { anyTask, type View } from '../../store/read/view.ts';
import { callsFor, spentOn } from '../../store/records/goal-spending.ts';
import { type Progress, partsOf, progressOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';
import { checkPlan } from './check-plan.ts';
import { estimateFor } from './cost.ts';

export interface ProposedPlan extends Plan {
  path: string;
  text: string;
  /** Null if the team has no history to go by. */
  estimate: Estimate | null;
}

export interface GoalDetail {
  /** The file that holds the whole of a long goal. */
  document: string | null;
  /** The plan that waits for approval. */
  plan: ProposedPlan | null;
  parts: Pick<Task, 'id' | 'title' | 'agent' | 'status' | 'project' | 'dependsOn'>[];
  progress: Progress;
  /** Planning, work and reviews, as its budget counts them. Null if no session could tell its cost. */
  usd: number | null;
  /** The same calls, as far as their cost is known. */
  cost: Cost;
}

export async function describePlan(view: View, goal: Task, text: string, now: number): Promise<ProposedPlan> {
  const plan = await checkPlan(view, goal, text);
  const agents = plan.steps.map(({ agent }) => agent);
  return { ...plan, path: planPath(goal.id), text, estimate: estimateFor(view, agents, now) };
}

/** Those that can be read, archived ones too. */
export function readParts(view: View, goal: Task): Promise<Task[]> {
  const known = partsOf(goal, view.board.tasks).filter((id) => view.board.statusOf(id) !== null);
  return Promise.all(known.map((id) => anyTask(view, id)));
}

export async function describeGoal(view: View, goal: Task, now: number): Promise<GoalDetail> {
  const { files, board } = view;
  const text = goal.proposedAt === null ? null : files.read(planPath(goal.id));
  const calls = callsFor(view, goal);
  const usd = spentOn(calls);
  return {
    document: files.read(documentPath(goal.id)) === null ? null : documentPath(goal.id),
    plan: text === null ? null : await describePlan(view, goal, text, now),
    parts: (await readParts(view, goal)).map(({ id, title, agent, status, project, dependsOn }) => {
      return { id, title, agent, status, project, dependsOn };
    }),
    progress: progressOf(goal, board),
    usd: usd === 0 && calls.some((call) => call.usd === null) ? null : usd,
    cost: costOf(calls),
  };
}

/** `pax, in site, after STEP-1` */
export function placeOfStep({ agent, project, dependsOn }: Pick<PlanStep, 'agent' | 'project' | 'dependsOn'>): string {
  const where = project === 'none' ? 'in no project' : project && `in ${project}`;
  return [agent, where, dependsOn.length > 0 && `after ${dependsOn.join(' and ')}`].filter(Boolean).join(', ');
}
