// Inputs that say what the caller saw, so that an action cannot land on something else.
import * as z from 'zod/mini';
import { textHashOf } from '../../store/history/provenance.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task, TaskChanges } from '../../task/task.ts';
import { name, optional } from '../inputs.ts';

const UNCHECKED_COMMIT: string = 'unchecked';

const isCommit = (given: string): boolean =>
  /^[\da-f]{7,}$/.test(given) || [NO_COMMIT, UNCHECKED_COMMIT].includes(given);

export const seenCommit = optional(
  name.check(z.refine(isCommit, 'expected at least 7 characters of the Checked Commit')),
  `The Checked Commit that you saw, or ${UNCHECKED_COMMIT}. It is refused for any other`,
);
export const seenText = optional(name, 'The textHash that show gave you. It is refused if the text has changed');

export function requireAsSeen(
  task: Task,
  seen: { commit?: string; textHash?: string },
  plan: string | null = null,
): void {
  const { id } = task;
  const commit = task.commit ?? UNCHECKED_COMMIT;
  const help = `Look at it again: crewtab show ${id}`;
  if (seen.commit !== undefined && !commit.startsWith(seen.commit)) {
    const cause = `${id} is not the work that you saw: it was ${seen.commit.slice(0, 12)}, and is ${commit.slice(0, 12)} now`;
    throw new Refusal(cause, [help], 'conflict');
  }
  if (seen.textHash !== undefined && seen.textHash !== textHashOf(task, plan))
    throw new Refusal(
      `The ${plan === null ? 'text' : 'plan or the text'} of ${id} has changed since you saw it`,
      [help],
      'conflict',
    );
}

const EDITABLE = [
  'title',
  'priority',
  'description',
  'criteria',
  'verify',
  'dependsOn',
  'reviewer',
  'project',
  'repeat',
  'nextTasks',
] as const;

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

const values = z.partialRecord(z.enum(EDITABLE), z.unknown());

/** On the command line it is one JSON text. */
export const earlierValues = optional(
  z.union([values, z.pipe(z.pipe(z.string(), z.transform(fromJson)), values)], {
    error: `expected a JSON object with some of these keys: ${EDITABLE.join(', ')}`,
  }),
  'The values that you began from, as in {"title": "Old"}. It is refused if one that you change has changed meanwhile',
);

/** A field that the edit leaves alone may have changed, and so may one that has its new value already. */
export function requireUnchanged(task: Task, changes: TaskChanges, was: z.infer<typeof values> = {}): void {
  const differs = (field: (typeof EDITABLE)[number], value: unknown): boolean =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(task[field]);
  const moved = EDITABLE.filter((field) => differs(field, was[field]) && differs(field, changes[field]));
  if (moved.length === 0) return;
  const now = moved.map((field) => `Its ${field}, now: ${oneLine([task[field]].flat().join('; '), 1000) || 'none'}`);
  const help = [...now, 'Nothing was saved. Begin the edit again from these.'];
  throw new Refusal(`${task.id} has changed since this edit began`, help, 'conflict');
}
