// Turns foreign tasks into crewtab's: new IDs, dependencies remapped, and nothing ready that might not be.
import { hash } from 'node:crypto';
import { issueAt, withSeen } from '../../task/github-seen.ts';
import { oneLine } from '../../task/notices.ts';
import { isFinished, type NewTask, type Status, type Task, taskId } from '../../task/task.ts';
import type { ForeignTask } from './foreign-task.ts';
import { groupBy, idKey, referenceFinder } from './references.ts';

export interface ImportOptions {
  /** The name of the file or folder. */
  source: string;
  /** The team's tasks, among which those of an earlier import are recognised. */
  existing: Task[];
  project?: string | null;
  firstNumber: number;
  now: string;
}

export interface PlannedTask {
  id: string;
  oldId: string | null;
  place: string;
  fields: NewTask & Pick<Task, 'status' | 'dependsOn' | 'blockedReason'>;
}

export interface ImportPlan {
  tasks: PlannedTask[];
  /** Imported before, as the task with this ID. */
  skipped: { id: string; oldId: string | null; title: string }[];
  warnings: string[];
}

interface Numbered extends ForeignTask {
  id: string;
  key: string;
  earlier: Task | undefined;
}

const KEY = /^Imported from .*\(import ([\da-f]{12})\)$/m;
const TITLE_LENGTH = 200;

function numbered(foreign: ForeignTask[], { source, existing, firstNumber }: ImportOptions): Numbered[] {
  const byKey = new Map(existing.map((task) => [KEY.exec(task.description)?.[1], task]));
  const bySource = new Map(existing.map((task) => [task.source, task]));
  const seen = new Map<string, number>();
  let next = firstNumber;
  return foreign.map((task) => {
    const identity = task.url ?? JSON.stringify([task.oldId === null ? source : idKey(task.oldId), task.title]);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    const key = hash('sha1', `${identity} ${seen.get(identity)}`).slice(0, 12);
    const earlier = (task.url ? bySource.get(task.url) : undefined) ?? byKey.get(key);
    return { ...task, key, earlier, id: earlier?.id ?? taskId(next++) };
  });
}

function describe({ oldId, section, state, title, text, key }: Numbered, source: string): string {
  const said = state.status !== null && state.said !== section && `marked "${state.said}"`;
  const origin = [source, oldId && `where it was ${oldId}`, said, section && `under "${section}"`];
  const line = `Imported from ${oneLine(origin.filter(Boolean).join(', '), 600)} (import ${key})`;
  return [line, title.length > TITLE_LENGTH ? title : '', text].filter(Boolean).join('\n\n');
}

const statusNow = ({ earlier, state }: Numbered): Status | null => earlier?.status ?? state.status;

/** Why an open task must wait for its owner. */
function obstacles({ state }: Numbered, waitsFor: Numbered[], missing: string[]): string[] {
  const cancelled = waitsFor.filter((other) => statusNow(other) === 'cancelled').map(({ id }) => id);
  const reasons = [
    state.status === null && state.why,
    state.status === 'blocked' && `Its status was "${state.said}"`,
    // With no branch of its own to check, the gate could take it for finished.
    state.status === 'in-review' && 'It was in review, and crewtab does not have its work',
    missing.length > 0 && `It depended on "${oneLine(missing.join(', '), 200)}", which is not among the imported tasks`,
    cancelled.length > 0 && `It waits on ${cancelled.join(', ')}, which was cancelled`,
  ];
  return reasons.filter((reason) => reason !== false);
}

export function planImport(foreign: ForeignTask[], options: ImportOptions): ImportPlan {
  const all = numbered(foreign, options);
  const find = referenceFinder(all);
  const blockers = groupBy(
    all.flatMap((task) => task.blocks.flatMap(find).map(({ id }) => ({ id, task }))),
    ({ id }) => id,
  );
  const plan = (task: Numbered): PlannedTask => {
    const named = [...task.dependsOn.flatMap(find), ...(blockers.get(task.id) ?? []).map((blocker) => blocker.task)];
    const waitsFor = [...new Set(named)].filter((other) => other !== task);
    const missing = task.dependsOn.filter((reference) => find(reference).length === 0);
    const stated = task.state.status ?? 'blocked';
    const finished = isFinished({ status: stated });
    const reasons = finished ? [] : obstacles(task, waitsFor, missing);
    const waits = !finished && waitsFor.some((other) => statusNow(other) !== 'completed');
    const issue = issueAt(task.url ?? null);
    const fields: PlannedTask['fields'] = {
      title: oneLine(task.title, TITLE_LENGTH) || 'Untitled',
      status: reasons.length > 0 || waits ? 'blocked' : stated,
      ...(task.priority === null ? {} : { priority: task.priority }),
      dependsOn: waitsFor.map(({ id }) => id),
      blockedReason: reasons.join('. ') || null,
      // The import's own report tells of these. An undated block would be escalated, each by itself.
      blockedAt: reasons.length > 0 ? options.now : null,
      createdAt: task.createdAt ?? (finished ? null : options.now),
      completedAt: finished ? task.completedAt : null,
      description: describe(task, options.source),
      criteria: task.criteria,
      project: options.project ?? null,
      ...(issue && { source: task.url ?? null, ...withSeen({ githubSeen: null }, 'imported', [issue.number]) }),
    };
    return { id: task.id, oldId: task.oldId, place: task.place, fields };
  };
  const doubled = [...groupBy(all, ({ oldId }) => (oldId === null ? null : idKey(oldId))).values()].filter(
    (twins) => twins.length > 1,
  );
  return {
    tasks: all.filter(({ earlier }) => earlier === undefined).map(plan),
    skipped: all.filter(({ earlier }) => earlier !== undefined).map(({ id, oldId, title }) => ({ id, oldId, title })),
    warnings: doubled.map((twins) => {
      const places = twins.map(({ id, place }) => `${id} (${place})`).join(' and ');
      return `${twins[0]?.oldId} is doubled: it is ${places}. What depended on it waits for each.`;
    }),
  };
}
