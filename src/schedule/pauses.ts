import * as z from 'zod/mini';
import type { Task } from '../task/task.ts';
import type { Role } from '../team/role.ts';
import type { Settings } from '../team/settings.ts';
import { DEFAULT_MODEL, type RunnerChoice, runnerName } from '../team/values.ts';
import { modelFor } from './ladder.ts';

export const pauseRow = z.object({
  scope: z.enum(['team', 'agent', 'runner', 'project']),
  /** The agent, the runner or the project. */
  name: z.string(),
  /** The model that met a limit. Empty if the whole runner is out. */
  model: z.string(),
  since: z.iso.datetime(),
  /** Empty: until `resume`. */
  until: z.union([z.iso.datetime(), z.literal('')]),
  reason: z.string(),
});
export type Pause = z.infer<typeof pauseRow>;

export interface Engine {
  runner: RunnerChoice;
  model: string;
}

export function activePauses(pauses: Pause[], now: number): Pause[] {
  return pauses.filter((pause) => pause.until === '' || Date.parse(pause.until) > now);
}

export function pauseOn(agent: string, active: Pause[]): Pause | undefined {
  return active.find((pause) => pause.scope === 'team' || (pause.scope === 'agent' && pause.name === agent));
}

export function runnerPauses(runner: RunnerChoice, active: Pause[]): Pause[] {
  return active.filter((pause) => pause.scope === 'runner' && pause.name === runnerName(runner));
}

const CLAUDES_ALIAS: RegExp = /^(opus|sonnet|haiku)/;

/** An ACP agent chooses its own model, unless one was set for it: the defaults, and another runner's, are not its own. */
function engineOf(runner: RunnerChoice, model: string, setFor: RunnerChoice): Engine {
  const isAcp = typeof runner === 'string' ? runner === 'gemini' || runner === 'opencode' : 'acp' in runner;
  const isForeign = CLAUDES_ALIAS.test(model) || runnerName(runner) !== runnerName(setFor);
  return { runner, model: isAcp && isForeign ? DEFAULT_MODEL : model };
}

function onRunner(runner: RunnerChoice, role: Role, settings: Settings, task: Task | null): Engine {
  return role.model === undefined
    ? engineOf(runner, modelFor(task, settings), settings.runner)
    : engineOf(runner, role.model, role.runner ?? settings.runner);
}

export function triageEngine(role: Role, settings: Settings): Engine {
  const runner = role.runner ?? settings.runner;
  const cheap = engineOf(runner, settings.models.heartbeat, settings.runner);
  return cheap.model === DEFAULT_MODEL ? usualEngine(role, settings) : cheap;
}

export function usualEngine(role: Role, settings: Settings, task: Task | null = null): Engine {
  return onRunner(role.runner ?? settings.runner, role, settings, task);
}

export function fallbackEngine(role: Role, settings: Settings, task: Task | null = null): Engine | null {
  if (role.fallback === undefined) return null;
  const { runner = role.runner ?? settings.runner, model } = role.fallback;
  return model === undefined ? onRunner(runner, role, settings, task) : engineOf(runner, model, runner);
}

/** The role's runner and model, its fallback while that runner is paused, or null if neither can run. */
export function availableEngine(role: Role, settings: Settings, active: Pause[], task: Task | null): Engine | null {
  const usual = usualEngine(role, settings, task);
  if (runnerPauses(usual.runner, active).length === 0) return usual;
  const fallback = fallbackEngine(role, settings, task);
  if (fallback === null) return null;
  // Another model of a limited runner may still have room.
  const out = runnerPauses(fallback.runner, active).some(({ model }) => model === '' || model === fallback.model);
  return out ? null : fallback;
}

export function describePause(pause: Pause): string {
  const what = {
    team: 'The team',
    agent: pause.name,
    runner: `Runner ${pause.name}`,
    project: `Project ${pause.name}`,
  }[pause.scope];
  return `${what} is paused until ${pause.until || 'crewtab resume'}: ${pause.reason}`;
}
