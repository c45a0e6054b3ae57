// A sign-in, a tool or a file that one worker lacks says nothing of the others, so its pause is that worker's alone.
import { DAY, MINUTE, timestamp } from '../task/time.ts';
import type { Outage, Paused } from './after-call.ts';
import { activePauses, type Pause } from './pauses.ts';

const PAUSED_FOR_MS: number = 30 * MINUTE;

const on = (name: string, worker: string): string => `${name}@${worker}`;

/** The pauses after a session on this worker. Null unless the machine may be to blame for its ending. */
export function workerPausesAfter(
  { call, reason, projectOf }: Outage,
  worker: string,
  pauses: Pause[],
  now: number,
): Paused | null {
  if (call.outcome !== 'unavailable' && call.outcome !== 'unprepared') return null;
  const scope = call.outcome === 'unprepared' ? 'project' : 'runner';
  const name = on(scope === 'project' ? (projectOf(call.task) ?? '') : call.runner, worker);
  const pause: Pause = { scope, name, model: '', since: timestamp(now), until: timestamp(now + PAUSED_FOR_MS), reason };
  // One that has run out stays for a day, so that workers that fail in turn are not news each time.
  const recent = activePauses(pauses, now - DAY);
  const others = recent.filter((other) => other.scope !== scope || other.name !== name);
  return { pauses: [...others, pause], fresh: others.length === recent.length ? pause : null };
}

export function workersFor(
  scope: 'runner' | 'project',
  name: string | null,
  workers: string[],
  active: Pause[],
): string[] {
  return workers.filter(
    (worker) => !active.some((pause) => pause.scope === scope && pause.name === on(name ?? '', worker)),
  );
}

/** For a job that only these workers can take, a runner that is paused on them all is paused. */
export function pausesOnAll(workers: string[], active: Pause[]): Pause[] {
  return active
    .filter(({ scope, name }) => scope === 'runner' && name.includes('@'))
    .map((pause) => ({ ...pause, name: pause.name.slice(0, pause.name.lastIndexOf('@')) }))
    .filter(({ name }) => workers.length > 0 && workersFor('runner', name, workers, active).length === 0);
}
