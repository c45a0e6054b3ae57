import { type Diffstat, diffstat } from '../../forge/changed-files.ts';
import { type Cost, costOf } from '../../schedule/stats-figures.ts';
import { readCache, writeCache } from '../../store/files/cache.ts';
import { type Merge, readMerges } from '../../store/history/merges.ts';
import type { View } from '../../store/read/view.ts';
import { readSpending } from '../../store/records/records.ts';
import { isSubmittedFile } from '../../task/attachments.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { type VerifyResult, verifyResults } from '../../task/verify.ts';

/** A merge, or a task that completed with nothing to merge. */
export interface Landed {
  task: Task;
  merge: Merge | null;
  at: number;
}

export interface Shipped extends Pick<Task, 'agent' | 'title' | 'summary' | 'status'> {
  task: string;
  at: string;
  /** Null if there was nothing to merge. */
  merged: { project: string; commit: string; reverted: boolean } | null;
  /** Null if it changed no file, or its project is out of reach. */
  diffstat: Diffstat | null;
  /** Who approved it. Null if it needed no review, or is open again. */
  reviewer: string | null;
  /** Null unless it is a goal. */
  parts: string[] | null;
  verify: VerifyResult[];
  /** Those that its author attached, from the team's root. */
  attachments: string[];
  /** Of all the task's sessions and reviews, whenever they ran. */
  cost: Cost;
}

/** A task's merges come before its end. */
export const mayHaveShipped = ({ completedAt }: Task, from: number): boolean =>
  completedAt === null || Date.parse(completedAt) >= from;

/** Newest first. */
export async function shippedBetween(root: string, tasks: Task[], from: number, to: number): Promise<Landed[]> {
  const merges = new Map<string, Merge[]>();
  for (const merge of await readMerges(root)) merges.set(merge.task, [...(merges.get(merge.task) ?? []), merge]);
  const landingsOf = (task: Task): Landed[] => {
    const own = merges.get(task.id) ?? [];
    const completed = task.status === 'completed' && task.completedAt !== null ? Date.parse(task.completedAt) : null;
    if (own.length === 0) return completed === null ? [] : [{ task, merge: null, at: completed }];
    // The time that `stats` counts it by.
    return own.map((merge, age) => ({ task, merge, at: age === 0 ? (completed ?? merge.at) : merge.at }));
  };
  return tasks
    .flatMap(landingsOf)
    .filter(({ at }) => at >= from && at < to)
    .sort((a, b) => b.at - a.at);
}

/** Undefined while its project is out of reach. */
async function diffstatOf({ team }: View, { task, merge }: Landed): Promise<Diffstat | null | undefined> {
  // Loaded late, or a program that only lists tasks through the library would load these too.
  const [{ landedTrees }, { openProject }, { workOf }] = await Promise.all([
    import('../../forge/landed.ts'),
    import('../../store/read/projects.ts'),
    import('../board/work-of.ts'),
  ]);
  try {
    const trees = merge
      ? await landedTrees(await openProject(team, merge.project), merge)
      : (await workOf(team, task)).changes[0];
    if (trees) return await diffstat(trees);
    return merge ? undefined : null;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const keyOf = ({ task, merge, at }: Landed): string => `${task.id} ${merge?.commit ?? at}`;

/** Each takes several calls of git, and an open dashboard asks for all of them at every change of the team. */
async function diffstats(view: View, landed: Landed[]): Promise<Record<string, Diffstat | null | undefined>> {
  const known = readCache<Record<string, Diffstat | null | undefined>>(view.team.root, 'diffstats', '') ?? {};
  const missing = landed.filter((each) => known[keyOf(each)] === undefined);
  for (const each of missing) known[keyOf(each)] = await diffstatOf(view, each);
  if (missing.length > 0) writeCache(view.team.root, 'diffstats', '', known);
  return known;
}

export async function describeShipped(view: View, landed: Landed[]): Promise<Shipped[]> {
  const began = landed.reduce((first, { task }) => Math.min(first, Date.parse(task.startedAt ?? '') || 0), Date.now());
  const calls = landed.length === 0 ? [] : readSpending(view.files, began);
  const sizes = await diffstats(view, landed);
  return landed.map((each): Shipped => {
    const { id, agent, title, summary, status, approvedBy } = each.task;
    const { merge } = each;
    return {
      ...{ task: id, agent, title, summary, status, at: timestamp(each.at) },
      merged: merge && { project: merge.project, commit: merge.commit, reverted: merge.reverted },
      diffstat: sizes[keyOf(each)] ?? null,
      reviewer: status === 'completed' ? approvedBy : null,
      parts: isGoal(each.task) ? each.task.parts : null,
      verify: status === 'completed' ? verifyResults(each.task) : [],
      attachments: each.task.attachments.filter(isSubmittedFile),
      cost: costOf(calls.filter(({ task }) => task === id)),
    };
  });
}
