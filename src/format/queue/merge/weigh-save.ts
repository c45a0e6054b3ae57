// Decides what a saved queue means: an edit of the latest version, an edit of an older one, or half a file.
import { Refusal } from '../../../task/problem.ts';
import { isFinished, type Task } from '../../../task/task.ts';
import { findUnreadable } from '../read/unreadable.ts';
import { cutTasks, pasteTasks } from '../write/move-tasks.ts';
import { updateTask } from '../write/update-task.ts';
import { findCut } from './cut-short.ts';
import { findBase, findUnstampedBase, isSingleEdit, mayBeStale } from './merge-base.ts';
import { castDoubt, mergeLive, type Outcome, remark, type Surroundings, tasksIn, unlessRefused } from './merge-live.ts';

export interface Save {
  text: string;
  /** The person committed it themselves, so it was not caught while it was being written. */
  committed: boolean;
  /** What the queue said before. */
  truth: string;
  /** How many of the latest changes to the queue were made by commands. */
  byCommands: number;
  /** Up to `count` earlier versions, newest first. */
  earlier(count: number): Promise<string[]>;
}

/** With a `distrust`, the text is the last one that could be trusted. */
export type Verdict = Outcome & {
  distrust: string | null;
  /** How many of the lines told are of a task that was kept in review. */
  keptInReview?: number;
};

const DOUBTFUL_DELETION =
  'A save by hand lacked this task, and may have been of an old or partial copy. Cancel it if it should go.';
const DOUBTFUL_CHANGE =
  'A save by hand changed this task, and may have been of an old copy. Unblock it if it should run.';
const DOUBTFUL_REMOVAL =
  'A save by hand lacked this task, and may have been of an old copy. Archive it if it should go.';
const DOUBTFUL_UNDOING =
  'A save by hand undid the latest edit of this task, and may have been of an old copy, so the edit is kept. To undo it, save that change alone.';
const DOUBTFUL_REOPENING =
  'A save by hand had this task open, and was the same as an old copy. To reopen it, change only its Status.';
const NOT_MERGED: string =
  'A save by hand marked this task completed, but its work is not merged. Use crewtab approve, or crewtab done --override.';

const FIRST_CHARACTERS = 10e6;
const MOST_CHARACTERS = 250e6;

export function isTwin(a: Task, b: Task): boolean {
  return a.title === b.title && a.createdAt === b.createdAt;
}

export function isAsFar(a: Task, b: Task): boolean {
  return a.startedAt === b.startedAt && a.completedAt === b.completedAt && a.attempts === b.attempts;
}

interface Origin {
  versions: string[];
  index: number;
  doubtful: string[];
  /** No stamp shows that the save is of an old copy. */
  guessed?: boolean;
}

async function originOf(save: Save, ours: string, around: Surroundings): Promise<Origin> {
  const { place, cache } = around;
  const stamped = mayBeStale(save.text, ours, place, cache) ? await stampedOrigin(save, ours, around) : null;
  // Whoever takes back their own last save, and does nothing else, means it.
  if (stamped?.index === 0 && save.byCommands === 0 && isSingleEdit(save.text, ours, place, cache)) {
    return { ...stamped, doubtful: [] };
  }
  if (stamped && (stamped.index > 0 || stamped.doubtful.length > 0)) return stamped;
  const versions = [ours, ...(await save.earlier(Math.min(save.byCommands, 5)))];
  return { versions, index: findUnstampedBase(save.text, versions, place, cache), doubtful: [], guessed: true };
}

/** Reads further back for as long as the best match is among the oldest that were read. */
async function stampedOrigin(save: Save, ours: string, { place, cache }: Surroundings): Promise<Origin> {
  const size = Math.max(ours.length, save.text.length);
  for (let count = Math.max(6, Math.min(200, Math.floor(FIRST_CHARACTERS / size))); ; count *= 3) {
    const versions = [ours, ...(await save.earlier(count))];
    const found = findBase(save.text, versions, place, cache);
    if (versions.length <= count || found.index < count / 2 || count * 3 * size > MOST_CHARACTERS) {
      return { versions, ...found };
    }
  }
}

function without(text: string, ids: string[], { cache }: Surroundings): string {
  return ids.length === 0 ? text : unlessRefused(text, () => cutTasks(text, ids, cache).text);
}

/** A task that was deleted and is pasted in again comes back as it last was. */
function withLastCopy(ours: string, id: string, versions: string[], around: Surroundings): string {
  const last = versions.find((version) => tasksIn(version, around).has(id)) ?? '';
  return unlessRefused(ours, () => pasteTasks(ours, cutTasks(last, [id], around.cache).blocks, around.cache));
}

function requireWhole(save: Save, base: string): void {
  const ragged = [save.truth, base].some((whole) => findCut(save.text, whole) === 'ragged');
  if (ragged)
    throw new Refusal('the file stops in the middle of a line. Save it again whole, with a final line ending');
  // An old copy also stops short of a task's later fields, but then it is the whole of an older version.
  const isStart = save.truth.startsWith(save.text) && save.text.trim() !== base.trim();
  if (save.committed || findCut(save.text, isStart ? save.truth : base) !== 'task') return;
  throw new Refusal('the file stops in the middle of a task. Save it again whole, or commit it if that is meant');
}

function keepInDoubt(outcome: Outcome, doubts: Map<string, string>, around: Surroundings): Outcome {
  const { place, cache } = around;
  let { text, told } = castDoubt(outcome, doubts, around);
  for (const [id, doubt] of doubts) {
    if (doubt !== DOUBTFUL_DELETION || !tasksIn(text, around).has(id)) continue;
    text = unlessRefused(text, () => updateTask(text, id, { keptIn: place.agent }, cache));
  }
  return { text, told };
}

async function reconcile(save: Save, around: Surroundings): Promise<Outcome> {
  const [before, saved] = [tasksIn(save.truth, around), tasksIn(save.text, around)];
  const fresh = [...saved.values()].filter(({ id }) => !before.has(id));
  const missing = [...before.values()].filter(({ id }) => !saved.has(id));
  const renamed = (task: Task): boolean => fresh.some((other) => isTwin(task, other) && isAsFar(task, other));
  const gone = missing.filter((task) => renamed(task) || around.wasMoved(task)).map(({ id }) => id);
  const deleted = missing.filter(({ id }) => !gone.includes(id));
  if (deleted.length > 0 && save.text.trim() === '') {
    throw new Refusal(`the file is empty or gone, but held tasks. Restore it from git, then cancel any that should go`);
  }
  let ours = without(save.truth, gone, around);
  const { versions, index, doubtful, guessed } = await originOf(save, ours, around);
  let base = versions[index] ?? ours;
  requireWhole(save, base);

  const doubts = new Map(doubtful.map((id) => [id, saved.has(id) ? DOUBTFUL_CHANGE : DOUBTFUL_DELETION]));
  for (const task of fresh) if (deleted.some((old) => isTwin(old, task))) doubts.set(task.id, DOUBTFUL_CHANGE);
  if (!save.committed && findCut(save.text, ours) === 'tasks') {
    // One idle task off the end is taken for a deletion. Any more could as well be a save that stopped there.
    const end = before.get([...saved.keys()].at(-1) ?? '')?.line ?? 0;
    const tail = deleted.filter(({ line }) => line > end);
    if (tail.length > 1 || tail.some(({ id }) => around.running.has(id))) {
      const known = tasksIn(base, around);
      const ids = tail.map(({ id }) => id).filter((id) => known.has(id));
      base = without(base, ids, around);
      for (const task of tail) if (!isFinished(task)) doubts.set(task.id, DOUBTFUL_DELETION);
    }
  }
  if (base === ours) return keepInDoubt({ text: save.text, told: [] }, doubts, around);

  const known = tasksIn(base, around);
  const back = fresh.filter((task) => known.has(task.id) && !around.isElsewhere(task));
  for (const { id } of back) ours = withLastCopy(ours, id, versions, around);
  const { text, told, restored } = mergeLive({ base, ours, theirs: save.text }, around);
  if (restored.length > 0) for (const task of back) if (!isFinished(task)) doubts.set(task.id, DOUBTFUL_CHANGE);
  const isCopy = save.text.trim() === base.trim();
  const remarks = new Map<string, string>();
  for (const id of restored.filter((id) => !doubts.has(id))) {
    const [was, typed] = [before.get(id), saved.get(id)];
    if (guessed && typed) remarks.set(id, DOUBTFUL_UNDOING);
    if (!isCopy || !was || !isFinished(was)) continue;
    if (restored.every((other) => !saved.has(other))) remarks.set(id, DOUBTFUL_REMOVAL);
    else if (typed && !isFinished(typed) && restored.length === 1) remarks.set(id, DOUBTFUL_REOPENING);
  }
  return remark(keepInDoubt({ text, told }, doubts, around), remarks, around);
}

/** Completed by hand, a task at the gate would release its dependants and never be merged. */
function keepAtGate(outcome: Outcome, truth: string, around: Surroundings): Omit<Verdict, 'distrust'> {
  const after = tasksIn(outcome.text, around);
  const remarks = new Map<string, string>();
  let { text } = outcome;
  for (const { id, status } of tasksIn(truth, around).values()) {
    if (status !== 'in-review' || after.get(id)?.status !== 'completed' || around.running.has(id)) continue;
    if (!around.hasWork(id)) continue;
    text = unlessRefused(text, () => updateTask(text, id, { status, completedAt: null }, around.cache));
    remarks.set(id, NOT_MERGED);
  }
  const remarked = remark({ ...outcome, text }, remarks, around);
  return { ...remarked, keptInReview: remarked.told.length - outcome.told.length };
}

export async function weighSave(save: Save, around: Surroundings): Promise<Verdict> {
  const unreadable = findUnreadable(save.text);
  if (unreadable !== null) return { text: save.truth, told: [], distrust: unreadable.cause };
  if (save.text === save.truth || findUnreadable(save.truth)) return { text: save.text, told: [], distrust: null };
  try {
    return { ...keepAtGate(await reconcile(save, around), save.truth, around), distrust: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { text: save.truth, told: [], distrust: error.message.replaceAll('\n  ', ': ') };
  }
}
