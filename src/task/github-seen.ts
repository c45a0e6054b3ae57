// The field Seen On GitHub: a word for each thing there that crewtab has dealt with for a task, so that it does so once.
import type { Task, TaskChanges } from './task.ts';

/**
 * `issue`: the ID of the issue that the task follows. `imported`: the number of one that it only came from. `text`: a
 * hash of the issue's words. `comment`, `review`, `line`: what was passed on. `open`: the pull request whose merge
 * would complete the task. `queued`: the commit that was put in the merge queue. `closed`: the pull request of a cancelled
 * task. `undone`: its own merge or completion closed its issue, which is to be reopened since the task goes on.
 */
export type SeenKind =
  'issue' | 'imported' | 'text' | 'comment' | 'review' | 'line' | 'open' | 'queued' | 'closed' | 'undone';
type Seer = Pick<Task, 'githubSeen'>;

const wordsOf = ({ githubSeen }: Seer): string[] => githubSeen?.split(/\s+/) ?? [];

export function seen(task: Seer, kind: SeenKind): string[] {
  return wordsOf(task).flatMap((word) => (word.startsWith(`${kind}:`) ? word.slice(kind.length + 1) : []));
}

/** With these values in place of those that the kind had. */
export function withSeen(task: Seer, kind: SeenKind, values: (string | number)[]): TaskChanges & Seer {
  const others = wordsOf(task).filter((word) => !word.startsWith(`${kind}:`));
  return { githubSeen: [...others, ...values.map((value) => `${kind}:${value}`)].join(' ') || null };
}

/** Its pull request was merged, which closes its issue, but it has later work. */
export function outlivingPull(task: Seer): TaskChanges & Seer {
  return withSeen(withSeen(task, 'open', []), 'undone', seen(task, 'issue').length > 0 ? [1] : []);
}

/** Ends the name on a comment that came with an approval. */
export const APPROVING: string = ', approving';

/** Its pull request is open or in the merge queue, and no longer wanted there. */
export function isWithdrawn(task: Task): boolean {
  const { pullRequest, status } = task;
  if (pullRequest === null || status === 'in-review' || status === 'completed') return false;
  return status === 'cancelled' ? seen(task, 'closed').length === 0 : seen(task, 'queued').length > 0;
}

/** Its pull request may yet be merged, while neither the gate nor a session has the task. */
export function isAwayFromPull(task: Task): boolean {
  return ['queued', 'blocked'].includes(task.status) && task.pullRequest !== null && seen(task, 'open').length > 0;
}

export function issueAt(source: string | null): { repo: string; number: number } | null {
  const [, repo, number] = /^https?:\/\/\S+\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)$/.exec(source ?? '') ?? [];
  return repo === undefined ? null : { repo, number: Number(number) };
}

/** The issue of `repo` that the task is to close. A Source that a person typed may be only part of the work. */
export function issueToClose(task: Task, repo: string): number | null {
  const issue = issueAt(task.source);
  const isImported = seen(task, 'imported').length > 0 && issue?.repo.toLowerCase() === repo.toLowerCase();
  return issue && (isImported || seen(task, 'issue').length > 0) ? issue.number : null;
}
