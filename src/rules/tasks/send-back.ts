import { type Verdict, withFeedback } from '../../format/feedback.ts';
import { climb } from '../../schedule/ladder.ts';
import { exhaustion } from '../../schedule/retries.ts';
import { feedbackPath } from '../../store/files/layout.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor, nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import type { Settings } from '../../team/settings.ts';
import { note } from '../memory/notes.ts';
import { escalate, move, UNCHECKED } from './move.ts';

export interface Feedback {
  /** One line. */
  headline: string;
  /** A reviewer's reasons, or what a check printed. */
  detail: string;
  now: number;
  verdict?: Verdict;
  /** The task had completed. */
  reopens?: boolean;
}

/** What a verdict says of the work that it is about. */
export function verdictOn({ commit }: Task, result: Verdict['result'], actor: Actor): Verdict {
  return { result, by: nameOf(actor), commit: commit === NO_COMMIT ? undefined : commit?.slice(0, 12) };
}

/** The author's next session and the reviewer both read this file. */
export function recordFeedback(tx: Transaction, id: string, { headline, detail, now, verdict }: Feedback): void {
  const path = feedbackPath(id);
  tx.files.write(
    path,
    withFeedback(tx.files.read(path), id, {
      at: timestamp(now),
      verdict,
      headline: headline,
      detail: detail,
    }),
  );
}

const isOwnersRevert = ({ reverts, startedAt }: Task): boolean => reverts !== null && startedAt === null;

function usedCap(task: Task, { limits, review }: Settings): string | null {
  // What fails on main may be no fault of the code, such as a runner that is down, and then no session can mend it.
  if (task.mends !== null && task.attempts >= limits.attempts)
    return `${task.attempts} sessions did not mend it (limits.attempts)`;
  const rounds = review !== 'none' && task.rejections >= review.rounds;
  return rounds ? `It was rejected ${task.rejections} times (review.rounds)` : exhaustion(task, limits);
}

/** For whoever is about to reject it. */
export function wouldBlockIfRejected(task: Task, settings: Settings): boolean {
  const rejected: Task = { ...task, status: 'queued', rejections: task.rejections + 1, strikes: 0 };
  return isOwnersRevert(task) || usedCap(rejected, settings) !== null;
}

/** As Returned Because holds it. */
export const returnedFor = ({ headline }: Pick<Feedback, 'headline'>): string => oneLine(headline, 300);

/** Returns submitted work to its author, or escalates if the task has used up a cap. */
export async function sendBack(tx: Transaction, actor: Actor, task: Task, feedback: Feedback): Promise<Task> {
  const returned = returnedFor(feedback);
  const way = feedback.reopens ? 'reopen' : 'return';
  let back = await move(tx, actor, way, task, {
    ...UNCHECKED,
    ...climb(task, tx.team.settings),
    returned,
    notBefore: null,
    completedAt: null,
  });
  recordFeedback(tx, task.id, feedback);
  const used = usedCap(back, tx.team.settings);
  if (isOwnersRevert(task)) {
    // The owner asked for a revert, which is free, and not for a session.
    const help = `have ${task.agent} finish it with crewtab unblock ${task.id}, or crewtab take or cancel it`;
    const reason = `${task.reverts} is not reverted. ${returned}`;
    back = await escalate(tx, crewtabFor(task.agent), back, { reason, help, now: feedback.now });
  } else if (used !== null) {
    const help = `read ${feedbackPath(task.id)}, mend or split the task, then crewtab unblock ${task.id}`;
    back = await escalate(tx, crewtabFor(task.agent), back, {
      reason: `${used}. Last: ${returned}`,
      help,
      now: feedback.now,
    });
  }
  return back;
}

/** A reviewer's verdict against the work. It counts as a round, and the author remembers it. */
export async function rejectWork(
  tx: Transaction,
  actor: Actor,
  task: Task,
  reason: string,
  now: number,
  githubReview?: string,
): Promise<Task> {
  const by = nameOf(actor);
  const counted = await tx.update(task.id, { rejections: task.rejections + 1, strikes: 0 });
  const back = await sendBack(tx, actor, counted, {
    headline: `Rejected by ${by}: ${oneLine(reason, 200)}`,
    detail: reason,
    verdict: { ...verdictOn(task, 'rejected', actor), githubReview },
    now,
  });
  const text = `${task.id}, rejected by ${by}: ${oneLine(reason, 600)}`;
  note(tx, task.agent, { section: 'Mistakes', text, now });
  return back;
}
