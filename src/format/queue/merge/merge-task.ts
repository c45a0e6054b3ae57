// Merges two versions of one task, field by field.
import { Refusal } from '../../../task/problem.ts';
import { type Comment, isFinished, taskFields } from '../../../task/task.ts';
import { FIELDS } from '../read/labels.ts';
import { normalText } from '../read/lines.ts';
import type { TaskContent } from '../read/parsed-queue.ts';
import { isSame } from '../read/values.ts';
import { type Changes, type Draft, editTask, readDraft, type Style } from '../write/edit-task.ts';

export interface MergedTask {
  source: string;
  conflict: string | null;
}

const MERGED_FIELDS = [{ key: 'title' as const, label: 'Title' }, ...FIELDS];

/** Keeps the saved text's order. An item that either side removed is gone, and one that either added is there. */
function mergeList(base: string[], ours: string[], theirs: string[]): string[] {
  const kept = theirs.filter((item) => ours.includes(item) || !base.includes(item));
  return [...kept, ...ours.filter((item) => !base.includes(item) && !theirs.includes(item))];
}

function mergeComments(base: Comment[], ours: Comment[], theirs: Comment[]): Comment[] {
  const known = new Set([...base, ...theirs].map((comment) => JSON.stringify(comment)));
  return [...theirs, ...ours.filter((comment) => !known.has(JSON.stringify(comment)))];
}

function note(text: string): Comment {
  return { at: null, by: null, text: normalText(text) };
}

/** A finished task stays finished: a blocked one is an `unblock` away from running again. */
export function withConflict(
  draft: Draft,
  reason: string,
  records: string[],
  style: Style,
  reopen = false,
): MergedTask {
  const { fields, comments } = draft.content;
  const stays = isFinished(fields) && !reopen;
  const blockedReason = fields.blockedReason?.includes(reason)
    ? fields.blockedReason
    : `${fields.blockedReason ?? ''}\n${reason}`;
  const notes = (stays ? [reason, ...records] : records).map(note);
  const blocking: Changes = stays ? {} : { status: 'blocked', blockedReason };
  const changes = { ...blocking, comments: mergeComments([], notes, comments) };
  return { source: editTask(draft, changes, style).source, conflict: reason };
}

function mergeFields(base: TaskContent, ours: Draft, theirs: Draft, style: Style): MergedTask {
  const merged: Record<string, unknown> = {};
  const clashes = new Map<string, string>();
  const pick = (label: string, was: unknown, our: unknown, their: unknown): unknown => {
    if (isSame(our, was) || isSame(our, their)) return their;
    if (isSame(their, was)) return our;
    if (Array.isArray(was) && Array.isArray(our) && Array.isArray(their)) return mergeList(was, our, their);
    clashes.set(label, `${label} in the saved file: ${their ?? 'none'}\n${label} before the save: ${our ?? 'none'}`);
    return their;
  };
  for (const { key, label } of MERGED_FIELDS) {
    if (key !== 'comments')
      merged[key] = pick(label, base.fields[key], ours.content.fields[key], theirs.content.fields[key]);
  }
  // Notes have no field to be written to, so the side whose notes win is the one that is edited.
  const notes = pick('Notes', base.notes, ours.content.notes, theirs.content.notes);
  const comments = mergeComments(base.comments, ours.content.comments, theirs.content.comments);
  const draft = editTask(
    notes === theirs.content.notes ? theirs : ours,
    { ...taskFields.parse(merged), comments },
    style,
  );
  if (clashes.size === 0) return { source: draft.source, conflict: null };
  const reason = `An edit by hand conflicts with a newer change to ${[...clashes.keys()].join(', ')}. The comments have both values.`;
  return withConflict(draft, reason, [...clashes.values()], style, clashes.has('Status'));
}

/** Each is a task's own source. `base` is null where both sides added the task. */
export function mergeTask(base: string | null, ours: string, theirs: string, style: Style): MergedTask {
  if (ours.trim() === base?.trim() || ours.trim() === theirs.trim()) return { source: theirs, conflict: null };
  if (theirs.trim() === base?.trim()) return { source: ours, conflict: null };
  const [ourDraft, theirDraft] = [readDraft(ours), readDraft(theirs)];
  if (ourDraft !== null && theirDraft !== null) {
    const blank = { fields: taskFields.parse({ title: ourDraft.content.fields.title }), comments: [], notes: '' };
    try {
      return mergeFields(readDraft(base ?? '')?.content ?? blank, ourDraft, theirDraft, style);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  const usable = ourDraft ?? theirDraft;
  if (usable === null) return { source: theirs, conflict: 'The task changed on both sides, and neither can be read.' };
  const reason = 'An edit by hand could not be merged with a newer change. The comments have the other version.';
  return withConflict(usable, reason, [`The other version:\n\n${usable === ourDraft ? theirs : ours}`], style);
}
