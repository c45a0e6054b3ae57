import { declared } from '../../schedule/chains.ts';
import { isAhead } from '../../schedule/clock.ts';
import { readRepeat } from '../../schedule/recurrence/read-repeat.ts';
import { lacksNextRun, type Turn, turnFrom } from '../../schedule/recurrence/series.ts';
import { documentPath } from '../../store/files/layout.ts';
import { anyTask, liveTask, type View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { isSubmittedFile } from '../../task/attachments.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { createTask } from './create.ts';

/** Null for a first run. */
async function turnOf(view: View, run: Task): Promise<Turn | null> {
  if (run.parent === null || view.board.statusOf(run.parent) === null) return null;
  return turnFrom(await anyTask(view, run.parent), run);
}

export async function originOf(view: View, run: Task): Promise<number | null> {
  return (await turnOf(view, run))?.origin ?? null;
}

export async function dueAfter(view: View, spelling: string, origin: number, after: number): Promise<string | null> {
  const repeat = readRepeat(spelling);
  if (repeat === null) return null;
  const { nextRun } = await import('../../schedule/recurrence/next-run.ts');
  const due = nextRun(repeat, { origin, after, timezone: view.team.settings.timezone });
  return due === null ? null : timestamp(due);
}

/** Notes that would not read back as notes in their new place go into the description. */
async function copyNotes(tx: Transaction, copy: Task, written: string): Promise<void> {
  const notes = written.replace(/^(\s*[-*+] )\[x\]/gim, '$1[ ]');
  const fields = (task: Task | undefined): string => JSON.stringify({ ...task, notes: '', line: 0 });
  try {
    await tx.splice(copy.path, (format, text, cache) => {
      const cut = format.cutTasks(text, [copy.id], cache);
      const pasted = format.pasteTasks(cut.text, [`${cut.blocks.join('').trimEnd()}\n\n${notes}\n`], cache);
      const read = format.tasksIn(pasted, { place: { agent: copy.agent, path: copy.path }, cache }).get(copy.id);
      return fields(read) === fields(copy) ? pasted : text;
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  if (liveTask(tx, copy.id).notes === '')
    await tx.update(copy.id, { description: `${copy.description}\n\n${notes}`.trim() });
}

export function owesNextRun({ board }: View, run: Task): boolean {
  const succeeds = ({ parent, repeat, title }: Task): boolean =>
    parent === run.id && repeat !== null && title === run.title;
  return lacksNextRun(run) && !board.tasks.some(succeeds);
}

/** The ID of the run that follows a completed one. Null if its Repeat cannot be read. */
export async function createNextRun(tx: Transaction, run: Task, now: number): Promise<string | null> {
  const turn = await turnOf(tx, run);
  const [started, created] = [run.startedAt, run.createdAt].map((time) => (isAhead(time, now) ? null : time));
  const times = [started, run.notBefore, created, turn?.due].flatMap((time) => (time ? Date.parse(time) : []));
  const origin = turn?.origin ?? times[0] ?? now;
  // Not by the clock alone: one that was set back would give this run's turn again.
  const notBefore = await dueAfter(tx, run.repeat ?? '', origin, Math.max(now, ...times));
  if (notBefore === null) return null;
  const { title, description, criteria, priority, role, reviewer, project, repeat, verify, kind, budgetUsd } = run;
  const nextTasks = run.nextTasks.map(declared);
  const kept = {
    source: run.source,
    title,
    description,
    criteria,
    priority,
    role,
    reviewer,
    project,
    repeat,
    nextTasks,
    verify,
    attachments: run.attachments.filter((path) => !isSubmittedFile(path)),
    kind,
    budgetUsd,
  };
  const copy = await createTask(tx, run.agent, { ...kept, notBefore, parent: run.id }, now);
  const document = tx.files.read(documentPath(run.id));
  if (document !== null) tx.files.write(documentPath(copy.id), document);
  if (run.notes !== '') await copyNotes(tx, copy, run.notes);
  await tx.update(run.id, { seriesBegan: timestamp(origin), nextRun: copy.id, nextRunDue: notBefore });
  return copy.id;
}
