// store/: lock, read, write, commit. The only code that changes the team's files. It may import every layer below.
// This file names those files, from the team's root.
import type { Settings } from '../../team/settings.ts';

export const SETTINGS: string = 'crewtab.yaml';
export const RULES: string = 'RULES.md';
export const STATUS: string = 'STATUS.md';
export const SPENDING: string = 'records/spending';
export const ARCHIVED_FILES: string = 'records/archived';
export const PACE: string = 'records/pace.md';
export const LOCAL: string = '.crewtab';
export const CACHE: string = `${LOCAL}/cache`;
export const RUN: string = `${LOCAL}/run`;
export const SESSIONS: string = `${RUN}/sessions`;
export const WORKTREES: string = `${LOCAL}/worktrees`;
export const TRANSCRIPTS: string = `${LOCAL}/transcripts`;

export const rolePath = (settings: Settings, agent: string): string =>
  `${settings.roles}/${Object.hasOwn(settings.role_files, agent) ? settings.role_files[agent] : `${agent}.md`}`;
export const queuePath = (agent: string): string => `queues/${agent}/TASK_QUEUE.md`;
export const archiveFolder = (agent: string): string => `queues/${agent}/archive`;
export const learningsPath = (agent: string): string => `queues/${agent}/LEARNINGS.md`;
export const checkpointPath = (id: string): string => `workspace/${id}-progress.md`;
export const feedbackPath = (id: string): string => `workspace/${id}-review.md`;
export const planPath = (id: string): string => `workspace/${id}-plan.md`;
export const documentPath = (id: string): string => `workspace/${id}-goal.md`;
/** The files that are named for a task. */
export const TASK_FILES: ((id: string) => string)[] = [checkpointPath, feedbackPath, planPath, documentPath];
export const outputFolder = (id: string): string => `workspace/${id}`;
export const logFolder = (agent: string): string => `logs/${agent}`;

export function queueAgent(path: string): string | null {
  return /^queues\/([^/]+)\/TASK_QUEUE\.md$/.exec(path)?.[1] ?? null;
}

/** What a person may edit, as git pathspecs. An editor's swap and backup files do not match. */
export function editablePathspecs(settings: Settings): string[] {
  const globs = ['queues/**/[!.]*.md', 'workspace/TASK-*.md', 'records/**/[!.]*.md'];
  const files = [SETTINGS, RULES, ...settings.agents.map((agent) => rolePath(settings, agent))];
  return [...globs.map((glob) => `:(glob)${glob}`), ...files.map((file) => `:(literal)${file}`)];
}
