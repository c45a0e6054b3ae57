// The projects that a job names, wherever in it they stand.
import type { Project } from '../../forge/project.ts';
import type { Order } from './methods.ts';

type RemoteJob = Order['job'];

export function projectsOf(job: RemoteJob): { own: Project | null; commits: string[]; others: Project[] } {
  const others = 'others' in job ? (job.others ?? []) : [];
  if ('code' in job) return { own: job.code?.project ?? null, commits: job.code ? [job.code.commit] : [], others };
  return { own: job.project, commits: 'commit' in job ? [job.commit] : [], others };
}

/** The same job, for a machine that has each project at another path. */
export function withPaths<Kind extends RemoteJob>(job: Kind, pathOf: (project: Project) => string): Kind {
  const move = (project: Project): Project => ({ ...project, path: pathOf(project) });
  const { own, others } = projectsOf(job);
  return {
    ...job,
    ...(own && ('code' in job ? { code: { ...job.code, project: move(own) } } : { project: move(own) })),
    ...(others.length > 0 && { others: others.map(move) }),
  };
}
