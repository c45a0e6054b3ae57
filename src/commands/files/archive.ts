import * as z from 'zod/mini';
import { lineEnding } from '../../format/queue/read/lines.ts';
import { followUpTypedCompletions } from '../../rules/tasks/follow-ups.ts';
import { archiveFolder } from '../../store/files/layout.ts';
import { loadQueueFormat } from '../../store/files/queue-files.ts';
import { listIds } from '../../store/git/commit-message.ts';
import { ARCHIVING, CHANGE_TRAILER } from '../../store/git/trailers.ts';
import { commitAt, queuesAt } from '../../store/history/past-queues.ts';
import { listSessions } from '../../store/local/sessions.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { goalOf, isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { duration } from '../../team/values.ts';
import { change } from '../change.ts';
import { type Context, command } from '../command.ts';
import { optional } from '../inputs.ts';
import { takeFilesOut, takeRestOut } from './archive-files.ts';

export interface Archived {
  id: string;
  title: string;
  agent: string;
  /** The archive that holds it now. */
  path: string;
}

/** The finished tasks that no session, error or open goal holds. */
export function archivable({ team, board }: View): Task[] {
  const inSession = new Set(listSessions(team.root).map(({ task }) => task));
  // A goal knows of a part that no plan made, and of its cost, only while that is in a queue.
  const goals = board.tasks.filter((task) => isGoal(task) && !isFinished(task));
  const isCounted = (task: Task): boolean => goalOf(task, goals)?.parts.includes(task.id) === false;
  return board.tasks.filter(
    (task) => isFinished(task) && !board.faulty.has(task.id) && !inSession.has(task.id) && !isCounted(task),
  );
}

/** With no Completed At, a task is old enough if git shows that it was finished by then. */
async function finishedBy(root: string, tasks: Task[], cutoff: number): Promise<Task[]> {
  const paths = new Set(tasks.filter(({ completedAt }) => completedAt === null).map(({ path }) => path));
  const commit = paths.size > 0 ? await commitAt(root, cutoff) : null;
  const then = commit === null ? [] : await queuesAt(root, commit, ({ path }) => paths.has(path));
  const finished = new Set(then.flatMap((queue) => queue.tasks.filter(isFinished).map(({ id }) => id)));
  return tasks.filter(({ id, completedAt }) =>
    completedAt === null ? finished.has(id) : Date.parse(completedAt) <= cutoff,
  );
}

/** Both files are written or neither, so a refusal leaves the rest of the commit sound. */
async function moveTasks(tx: Transaction, tasks: Task[], from: string, to: string, title: string): Promise<void> {
  const { cutTasks, pasteTasks } = await loadQueueFormat();
  const [queue, archive] = [tx.files.read(from) ?? '', tx.files.read(to)];
  const ids = tasks.map(({ id }) => id);
  const cut = cutTasks(queue, ids, tx.queues.blocksOf(from));
  const pasted = pasteTasks(archive ?? `# ${title}${lineEnding(queue)}`, cut.blocks, tx.queues.blocksOf(to));
  tx.files.write(to, pasted);
  try {
    tx.files.write(from, cut.text);
  } catch (error) {
    tx.files.write(to, archive);
    throw error;
  }
  for (const id of ids) tx.addTrailer('Task', id);
}

/** One commit for all. Tasks that cannot be moved stay, with a warning. */
export async function archiveFinished(context: Context, tx: Transaction, olderThan: number): Promise<Archived[]> {
  const cutoff = Math.max(0, context.now() - olderThan);
  // Nothing looks in an archive for a next run or a follow-up that is still owed.
  const owing = await followUpTypedCompletions(context, tx);
  const owingNothing = archivable(tx).filter(({ id }) => !owing.has(id));
  const due = olderThan === 0 ? owingNothing : await finishedBy(context.root, owingNothing, cutoff);
  const groups = new Map<string, { agent: string; from: string; month: string; tasks: Task[] }>();
  for (const task of due) {
    const month = (task.completedAt ?? timestamp(cutoff)).slice(0, 7);
    const path = `${archiveFolder(task.agent)}/${month}.md`;
    const group = groups.get(path) ?? { agent: task.agent, from: task.path, month, tasks: [] };
    group.tasks.push(task);
    groups.set(path, group);
  }
  const archived: Archived[] = [];
  for (const [path, { agent, from, month, tasks }] of groups) {
    try {
      await moveTasks(tx, tasks, from, path, `Finished by ${agent}, ${month}`);
      archived.push(...tasks.map(({ id, title }) => ({ id, title, agent, path })));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      context.warn(`${listIds(tasks.map(({ id }) => id))}: not moved to ${path}. ${error.message}`);
    }
  }
  if (archived.length === 0) return [];
  await tx.reread();
  await takeFilesOut(tx);
  tx.addTrailer(CHANGE_TRAILER, ARCHIVING);
  await tx.commit({ actor: context.actor, what: `${listIds(archived.map(({ id }) => id))}: archived` });
  return archived;
}

export const archive = command({
  name: 'archive',
  summary: 'Move finished tasks to monthly files. They still satisfy dependencies',
  callers: ['owner'],
  input: z.strictObject({ olderThan: optional(duration, 'Only those finished at least this long ago, as in 7d') }),
  async run(context, { olderThan = 0 }): Promise<Archived[]> {
    const archived = await change(context, (tx) => archiveFinished(context, tx, olderThan));
    await takeRestOut(context);
    return archived;
  },
});
