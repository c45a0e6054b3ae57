// Where a job runs: on the team's machine, or on a worker with the label that `runs_on` names.
import * as z from 'zod/mini';
import type { Role } from './role.ts';
import type { Settings } from './settings.ts';

export const presenceSchema = z.object({
  name: z.string(),
  version: z.string(),
  labels: z.array(z.string()),
  sessions: z.number(),
  running: z.number(),
  /** It was told to end, and takes no more jobs. */
  finishing: z.boolean(),
});
export type Presence = z.infer<typeof presenceSchema>;

interface Placed {
  settings: Settings;
  roles: Map<string, Role>;
}

/** Null is the team's own machine. */
export function labelOf({ settings, roles }: Placed, agent: string, project: string | null): string | null {
  return roles.get(agent)?.runs_on ?? settings.projects[project ?? '']?.runs_on ?? null;
}

export function labelsInUse({ settings, roles }: Placed): string[] {
  return [...new Set([...roles.values(), ...Object.values(settings.projects)].flatMap(({ runs_on }) => runs_on ?? []))];
}

/** The names of those that take jobs with this label. */
export function serving(label: string, workers: Presence[], version: string): string[] {
  return workers
    .filter((worker) => worker.labels.includes(label) && !worker.finishing && worker.version === version)
    .map(({ name }) => name);
}

/** Why no job with this label can start. Null if one can, though it may have to wait its turn. */
export function whyUnserved(label: string, workers: Presence[], version: string): string | null {
  if (serving(label, workers, version).length > 0) return null;
  const own = workers.filter(({ labels, finishing }) => labels.includes(label) && !finishing);
  return `no worker has the label ${label}${own.length > 0 ? ` and crewtab ${version}` : ''}`;
}

export function describeWorker({ labels, running, sessions, finishing, version }: Presence): string[] {
  return [labels.join(', '), `${running} of ${sessions} busy${finishing ? ', finishing' : ''}`, `crewtab ${version}`];
}
