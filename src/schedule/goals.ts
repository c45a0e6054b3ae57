// What a goal allows: when its parts may start, and what they may spend.
import { goalOf, isGoal, openParts, partsOf } from '../task/goal.ts';
import { dollars } from '../task/money.ts';
import { isFinished, type Task } from '../task/task.ts';
import { fallbackEngine, usualEngine } from './pauses.ts';
import { fullBudget, total } from './spending.ts';
import type { Running, TeamState } from './team-state.ts';

/** A share of a session's budget that is not worth starting on. */
const CRUMB: number = 0.05;

function runningFor(goal: Task, { tasks, running }: TeamState): Running[] {
  const own = new Set<string | null>([goal.id, ...partsOf(goal, tasks)]);
  return running.filter((run) => own.has(run.task));
}

function leftOf(goal: Task, { goalSpending }: Pick<TeamState, 'goalSpending'>): number {
  return (goal.budgetUsd ?? Infinity) - (goalSpending.get(goal.id) ?? 0);
}

/** In words, if the goal's budget can pay for no more sessions. */
export function spentBudget(goal: Task, state: Pick<TeamState, 'settings' | 'goalSpending'>): string | null {
  if (goal.budgetUsd === null) return null;
  const crumb = Math.max(0.01, Math.min(goal.budgetUsd, fullBudget(state.settings.limits)) * CRUMB);
  if (leftOf(goal, state) >= crumb) return null;
  return `It has spent ${dollars(state.goalSpending.get(goal.id) ?? 0)} of its budget of ${dollars(goal.budgetUsd)}`;
}

/** A model of the team's whose runner is known to tell only tokens. Any other shows by its first session. */
function unpricedModel({ roles, settings }: TeamState): string | undefined {
  const engines = [...roles.values()].flatMap((role) =>
    [settings.models.work].flat().flatMap((work) => {
      const onStep = { ...settings, models: { ...settings.models, work } };
      return [usualEngine(role, onStep), fallbackEngine(role, onStep) ?? []].flat();
    }),
  );
  return engines.find(({ runner, model }) => (runner === 'codex' || runner === 'gemini') && !(model in settings.prices))
    ?.model;
}

/** Why the goal's budget lets no session start, and what to do about it. An unknown cost is not taken for none. */
export function budgetStop(goal: Task, state: TeamState): { reason: string; help: string } | null {
  if (goal.budgetUsd === null) return null;
  const spent = spentBudget(goal, state);
  if (spent !== null) return { reason: spent, help: `crewtab edit ${goal.id} --budget DOLLARS` };
  const call = state.uncountedCalls?.get(goal.id);
  const model = call?.model ?? unpricedModel(state);
  if (model === undefined) return null;
  const clear = `crewtab edit ${goal.id} --clear budget`;
  if (call && (call.inputTokens === null || call.outputTokens === null))
    return { reason: `Its budget cannot be kept, because ${call.agent}'s runner tells no cost`, help: clear };
  return {
    reason: `Its budget cannot be kept until prices in crewtab.yaml has the model "${model}"`,
    help: `add its price (0 if it is free) or run ${clear}`,
  };
}

/** The most that a new session on this task may spend of its goal's budget, in whole cents. 0: it must wait. */
export function roomInGoal(task: Task, state: TeamState): number {
  const goal = isGoal(task) ? task : goalOf(task, state.tasks);
  if (goal === undefined || goal.budgetUsd === null || isFinished(goal)) return Infinity;
  const left = leftOf(goal, state);
  const room = left - total(runningFor(goal, state).map((run) => run.budgetUsd));
  // Running sessions give back most of what they hold.
  const isWorthIt = budgetStop(goal, state) === null && room >= Math.min(left, fullBudget(state.settings.limits)) / 2;
  return isWorthIt ? Math.floor(room * 100 + 1e-6) / 100 : 0;
}

/** Why this goal or part cannot have a session now. Null if it can, and for any other task. */
export function heldByGoal(task: Task, state: TeamState): string | null {
  const open = isGoal(task) ? openParts(task, state) : [];
  if (open.length > 0) return `its parts are not finished: ${open.join(', ')}`;
  const goal = goalOf(task, state.tasks);
  if (goal !== undefined && goal.id !== task.id && goal.status !== 'completed') {
    if (goal.status === 'blocked' || goal.status === 'cancelled') return `its goal ${goal.id} is ${goal.status}`;
    if (goal.plansApproved === 0) return `its goal ${goal.id} has no approved plan`;
  }
  // A goal that cannot be read may be blocked, or out of money.
  if (task.partOf !== null && state.statusOf(task.partOf) === null) return `its goal ${task.partOf} cannot be read`;
  return roomInGoal(task, state) === 0 ? "its goal's budget is spent, or held by running sessions" : null;
}
