import type { Task } from './task.ts';

export type Tier = 1 | 2 | 3;
export type Level = 'junior' | 'engineer' | 'senior';

export interface ReviewPolicy {
  /** The configured reviewer, who may review any tier: an agent or `owner`. */
  reviewer: string;
  manager: string;
  /** Each agent's level, in the team's order. */
  levels: Map<string, Level>;
  /** What a tier 3 approval must speak to. */
  checklist: string[];
}

/** Always in tier 3. A team's own globs add to these, so that naming one folder does not unguard the rest. */
export const GUARDED_PATHS: string[] = [
  '**/{auth,authentication,authorization,deploy,deployment,deployments,infra,infrastructure,terraform,k8s,kubernetes,helm}/**',
  '**/{auth,authentication,authorization,deploy}.*',
  '**/{.github,.circleci,.buildkite,.ci,ci}/**',
  '**/{.gitlab-ci.yml,.travis.yml,azure-pipelines.yml,Jenkinsfile}',
  '**/{Dockerfile*,docker-compose*,*.tf}',
];

const HIGHEST_TIER_REVIEWED: Record<Level, Tier> = { junior: 1, engineer: 2, senior: 3 };

/** The highest tier wins. Work that changed no code has no checks behind it, so it is always reviewed. */
export function tierOf(paths: string[], isTier1: (path: string) => boolean, isTier3: (path: string) => boolean): Tier {
  if (paths.some((path) => isTier3(path))) return 3;
  return paths.length > 0 && paths.every((path) => isTier1(path)) ? 1 : 2;
}

/** An agent other than the assignee and the earlier `authors`, or `owner`. One whose role has an error is passed over. */
export function reviewerOf(
  task: Pick<Task, 'agent' | 'reviewer' | 'tier'>,
  { reviewer, manager, levels }: ReviewPolicy,
  authors: string[] = [],
): string {
  const mayReview = (name: string): boolean => {
    const level = levels.get(name);
    if (level === undefined) return name === 'owner';
    const isAuthor = name === task.agent || authors.includes(name);
    return !isAuthor && (name === reviewer || HIGHEST_TIER_REVIEWED[level] >= (task.tier ?? 2));
  };
  const seniors = [...levels].filter(([, level]) => level === 'senior').map(([name]) => name);
  return [task.reviewer ?? reviewer, reviewer, ...seniors, manager].find(mayReview) ?? 'owner';
}

/** For checked work. A task that names its reviewer gets that review whatever its tier. */
export function awaitsReview(task: Task, policy: ReviewPolicy | null): boolean {
  if (policy === null || task.status !== 'in-review' || task.commit === null || task.approvedBy !== null) return false;
  const level = policy.levels.get(task.agent) ?? 'junior';
  return task.tier !== 1 || level === 'junior' || task.reviewer !== null;
}

/** The items that an approval's `ITEM: NOTE` lines leave unanswered. A bare "N/A" is no answer. */
export function unansweredItems(checklist: string[], lines: string[]): string[] {
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  const answers = (item: string, line: string): boolean =>
    [...line.matchAll(/:/g)].some(({ index }) => {
      const note = plain(line.slice(index + 1));
      return plain(line.slice(0, index)) === plain(item) && !['', 'na', 'notapplicable'].includes(note);
    });
  return checklist.filter((item) => !lines.some((line) => answers(item, line)));
}

/** In Checked Commit, for a task whose project has no branch of its own. */
export const NO_COMMIT: string = 'no changes';
