// A plan, held to the team as it is now. `propose`, `show` and `approve` all read it here.
import type { Plan, PlanStep } from '../../format/plan/read-plan.ts';
import { planPath } from '../../store/files/layout.ts';
import type { View } from '../../store/read/view.ts';
import { findLoops, loopThrough } from '../../task/dependencies.ts';
import { LONGEST_PLAN, MOST_STEPS } from '../../task/goal.ts';
import { type Problem, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { requireAgent } from '../known-names.ts';
import { chooseProject, requireDependencies, requireReviewer } from '../tasks/references.ts';

const isStep = (id: string): boolean => id.startsWith('STEP-');

function refusalOf(check: () => unknown): string[] {
  try {
    check();
    return [];
  } catch (error) {
    if (error instanceof Refusal) return [error.message];
    throw error;
  }
}

/** The project as crewtab.yaml spells it: the step's own, or else its goal's. */
function projectFor({ team }: View, goal: Task, step: PlanStep): string | null {
  const named = step.project ?? goal.project;
  return Object.keys(team.settings.projects).find((name) => name.toLowerCase() === named?.toLowerCase()) ?? named;
}

function faultsOf(view: View, goal: Task, step: PlanStep, steps: PlanStep[]): string[] {
  const { settings } = view.team;
  const tasks = step.dependsOn.filter((id) => !isStep(id));
  const unknown = step.dependsOn.filter((id) => isStep(id) && !steps.some((other) => other.id === id));
  const loop = loopThrough(goal.id, tasks, view.board.tasks);
  const choosesReviewer = step.agent === goal.agent && step.reviewer !== null && step.reviewer !== 'owner';
  return [
    ...(steps.find(({ id }) => id === step.id) === step ? [] : ['An earlier step has this number']),
    ...(step.agent === ''
      ? [`It names no agent\n  Use one of: ${settings.agents.join(', ')}\n  Example: - **Agent**: ${goal.agent}`]
      : refusalOf(() => requireAgent(step.agent, settings))),
    ...refusalOf(() => chooseProject(view, step.project, '- **Project**:')),
    ...refusalOf(() => step.reviewer === null || requireReviewer(view, step.agent, step.reviewer)),
    ...(choosesReviewer ? [`${goal.agent} plans it and does it, so its Reviewer can only be owner`] : []),
    ...unknown.map((id) => `It depends on ${id}, which is not in the plan`),
    ...refusalOf(() => requireDependencies(view, null, tasks)),
    ...(loop === null ? [] : [`It depends on ${loop[1]}, which cannot complete before this goal does`]),
  ];
}

/** With no `problems`, each step can become a task. */
export async function checkPlan(view: View, goal: Task, text: string): Promise<Plan> {
  const path = planPath(goal.id);
  const at = (line: number, message: string, ...help: string[]): Problem => {
    return { path, line, column: 1, message, help, severity: 'error' };
  };
  if (text.length > LONGEST_PLAN)
    return { approach: '', steps: [], problems: [at(1, `A plan has at most ${LONGEST_PLAN} characters`)] };
  const read = (await import('../../format/plan/read-plan.ts')).readPlan(text, path);
  const steps = read.steps.map((step) => ({ ...step, project: projectFor(view, goal, step) }));
  const problems = read.problems.filter(({ severity }) => severity === 'error');
  if (steps.length > MOST_STEPS) {
    const help = 'Join small steps, or plan the first stage only: the goal is planned again when that is done.';
    problems.push(at(1, `The plan has ${steps.length} steps, and the limit is ${MOST_STEPS}`, help));
  } else if (problems.length === 0) {
    if (steps.length === 0) problems.push(at(1, 'The plan has no step', 'Example: ## STEP-1: Add the refunds table'));
    for (const step of steps)
      problems.push(...faultsOf(view, goal, step, steps).map((fault) => at(step.line, `${step.id}: ${fault}`)));
    for (const loop of findLoops(steps.map((step) => ({ ...step, status: 'queued', parts: [] })))) {
      const line = steps.find(({ id }) => id === loop[0])?.line ?? 1;
      problems.push(at(line, `The steps wait on each other: ${loop.join(' → ')}`, 'One of them must go first.'));
    }
  }
  return { approach: read.approach, steps, problems };
}
