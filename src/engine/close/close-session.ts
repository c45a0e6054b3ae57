import * as z from 'zod/mini';
import { updateCheckpoint } from '../../format/checkpoint.ts';
import { markShownMessagesRead, peekUnread } from '../../rules/messages/steering.ts';
import { escalate } from '../../rules/tasks/move.ts';
import { rejectWork, sendBack } from '../../rules/tasks/send-back.ts';
import { countSession } from '../../schedule/after-call.ts';
import { climb } from '../../schedule/ladder.ts';
import { hashOf } from '../../store/files/cache.ts';
import { checkpointPath } from '../../store/files/layout.ts';
import { writeNote } from '../../store/local/notes.ts';
import { endLine, logLine, logPath, readSteps, startLine, usageLine } from '../../store/local/session-log.ts';
import {
  liveLogPath,
  readLiveLog,
  readSessionNote,
  removeSession,
  stopReason,
  type TaskSession,
} from '../../store/local/sessions.ts';
import { lastWordsNote } from '../../store/local/task-notes.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { account, isAccounted } from '../session/account.ts';
import type { CollectedWork } from '../session/collect-work.ts';
import { describeEnding, type Result, readResult, readStart } from '../session/result.ts';

const MOST_PATHS_LOGGED: number = 200;

interface Closing {
  session: TaskSession;
  mode: TaskSession['mode'];
  result: Result;
  work: CollectedWork;
  /** How it ended, in words. */
  ending: string;
  now: number;
}

function quoted({ lastWords }: Result, limit: number): string {
  return lastWords ? `. Its last words: "${oneLine(lastWords, limit)}"` : '';
}

/** Counts the session against its task, and sets when the next may start or escalates. */
async function countAgainstTask(tx: Transaction, task: Task, closing: Closing): Promise<void> {
  const { session, mode, result, work, now } = closing;
  const actor = crewtabFor(session.agent);
  const ended = { ...session, mode, ending: result.ending.kind, started: result.started, progress: work.progress };
  const count = countSession(task, ended, tx.team.settings.limits, now);
  if (count === null) return;
  const silent = readSessionNote(tx.team.root, session.id, 'incomplete-approval', z.array(z.string()));
  if (silent !== null && result.ending.kind === 'exited') {
    const reason = `The review ended with no answer on: ${silent.join(', ')}. Show that the work meets these.`;
    await rejectWork(tx, actor, task, reason, now);
    return;
  }
  const wasFruitless = mode === 'work' && (count.changes.strikes ?? 0) > task.strikes;
  const counted = await tx.update(task.id, { ...count.changes, ...(wasFruitless && climb(task, tx.team.settings)) });
  if (count.exhausted === null) return;
  const reason = `${count.exhausted}. In the last, ${oneLine(closing.ending, 400)}${quoted(result, 600)}`;
  const help = `read crewtab logs ${task.id}, mend or split the task, then crewtab unblock ${task.id}`;
  await escalate(tx, actor, counted, { reason, help, now });
}

/** One that the agent wrote as a file in its checkout. It adds to any that it reported in the same session. */
function takeCheckpoint(tx: Transaction, task: Task, { session, work }: Closing): void {
  const path = checkpointPath(task.id);
  if (!work.checkpoint?.trim() || !tx.files.isWritable(path)) return;
  const text = tx.files.read(path) ?? '';
  const untouched = readStart(tx.team.root, session.id)?.checkpoint === hashOf(text);
  tx.files.write(path, untouched ? work.checkpoint : `${text}\n${work.checkpoint}`);
}

/** For an agent that left no checkpoint, so that the next session still knows what was tried. */
function writeMissingCheckpoint(tx: Transaction, task: Task, { session, work, ending }: Closing): void {
  const path = checkpointPath(task.id);
  const text = tx.files.read(path);
  const ran = readSteps(liveLogPath(tx.team.root, session.id), 'command').slice(-10);
  const untouched = readStart(tx.team.root, session.id)?.checkpoint === hashOf(text ?? '');
  if (task.status !== 'in-progress' || !untouched || (!work.progress && ran.length === 0)) return;
  if (!tx.files.isWritable(path)) return;
  const finding = [
    `Written by crewtab: the session of ${session.startedAt} left no checkpoint, and ${ending}.`,
    ...(ran.length > 0 ? [`Its last commands: ${ran.map((command) => oneLine(command, 200)).join(' ; ')}`] : []),
  ];
  const changed = oneLine(work.changed.join(', '), 2000);
  const done = work.progress ? [`Changed, and saved but not verified: ${changed}`] : [];
  tx.files.write(path, updateCheckpoint(text, task.id, { done, finding }));
}

/** An agent often explains its obstacle and exits. The next session, and the owner, read it here. */
function noteLastWords(tx: Transaction, task: Task, { session, result }: Closing): void {
  const path = checkpointPath(task.id);
  const words = (task.status === 'in-progress' && result.lastWords) || null;
  writeNote(tx.team.root, lastWordsNote(task.id), words);
  if (words === null || !tx.files.isWritable(path)) return;
  const finding = [`The session of ${session.startedAt} ended without a report${quoted(result, 2000)}`];
  tx.files.write(path, updateCheckpoint(tx.files.read(path), task.id, { finding }));
}

/** What came between the agent's `done` and its exit would otherwise be merged over. */
async function returnIfUnread(tx: Transaction, { session, now }: Closing): Promise<void> {
  const task = tx.board.byId.get(session.task);
  // A session that was stopped did not make this submission: the owner did.
  if (task?.status !== 'in-review' || stopReason(tx.team.root, session.id) !== null) return;
  const detail = peekUnread(tx, session);
  if (detail !== null)
    await sendBack(tx, crewtabFor(task.agent), task, {
      headline: 'More was said of it after its submission',
      detail,
      now,
    });
}

function actionsOf(task: Task | undefined, { mode, work, ending, result }: Closing): string {
  if (task?.status === 'blocked')
    return `Blocked ${task.id}: ${task.blockedReason ?? `waits on ${task.dependsOn.join(', ')}`}`;
  if (mode === 'plan' && task?.status === 'completed') return task.summary ?? `Reached ${task.id}`;
  if (mode === 'plan') return task?.proposedAt ? `Proposed a plan for ${task.id}` : `No plan waits: ${ending}`;
  if (mode === 'review')
    return task?.approvedBy ? `Approved ${task.id}` : (task?.returned ?? `No verdict: ${ending}${quoted(result, 400)}`);
  if (task?.status === 'in-review') return task.summary ?? `Submitted ${task.id}`;
  return `${work.progress ? 'Made progress' : 'No progress'}, not submitted: ${ending}`;
}

async function commitClose(tx: Transaction, closing: Closing): Promise<void> {
  const { session, mode, result, work, ending, now } = closing;
  const { root } = tx.team;
  const log = readLiveLog(root, session.id) || startLine(mode, session.agent, Date.parse(session.startedAt));
  const before = tx.board.byId.get(session.task);
  if (before !== undefined && !tx.board.unreadable.has(before.agent)) {
    takeCheckpoint(tx, before, closing);
    if (mode === 'work') writeMissingCheckpoint(tx, before, closing);
    noteLastWords(tx, before, closing);
    await countAgainstTask(tx, before, closing);
    if (mode === 'work') await returnIfUnread(tx, closing);
  }
  const task = tx.board.byId.get(session.task);
  // A clean exit with nothing to show is no sign that a model read the prompt.
  const acted =
    task?.status === 'in-review' || (result.ending.kind === 'exited' && (work.progress || task?.status === 'blocked'));
  if (mode === 'work' ? acted : result.ending.kind === 'exited') markShownMessagesRead(tx, session);
  const reported = readSteps(liveLogPath(root, session.id), 'file');
  const changed = work.progress ? work.changed.slice(0, MOST_PATHS_LOGGED) : [];
  const unreported = changed.filter((path) => !reported.some((seen) => seen.endsWith(path)));
  const actions = actionsOf(task, closing);
  const lines = [
    ...unreported.map((path) => logLine(`In the diff: ${path}`)),
    ...work.warnings.slice(0, MOST_PATHS_LOGGED).map((warning) => logLine(warning, null, 'WARN')),
    logLine(`Ended: ${ending}`, null, result.ending.kind === 'exited' ? 'INFO' : 'WARN'),
    usageLine(result.usage),
    ...(task ? [logLine(`${task.id} is ${task.status}`, now)] : []),
    endLine(actions, now),
  ];
  tx.files.write(logPath(session), log + lines.join(''));
  tx.include(work.output);
  const trailers = account(tx, session, result, now);
  const after = task && task.status !== before?.status ? `, now ${task.status}` : '';
  const what = `${{ work: 'session', review: 'review', plan: 'planning' }[mode]} ${result.ending.kind === 'crashed' ? 'recovered' : 'ended'}`;
  await tx.commit({ actor: crewtabFor(session.agent), task: session.task, what, after, body: actions, trailers });
}

/**
 * Ends a task's session in one commit: cost, log, counters and what follows from them. Its supervisor calls
 * this, or the heartbeat that finds the supervisor dead.
 */
export async function closeSession(
  tx: Transaction,
  session: TaskSession,
  work: CollectedWork,
  now: number,
  result: Result = readResult(tx.team.root, session.id),
): Promise<void> {
  const { root } = tx.team;
  const { mode, id } = session;
  if (!isAccounted(tx, session)) {
    const reason = stopReason(root, id) ?? result.ending.reason;
    const ending = describeEnding({ ...result.ending, reason });
    const closing: Closing = { session, mode, result, work, ending, now };
    await commitClose(tx, closing).catch(async (error: unknown) => {
      if (!(error instanceof Refusal) || work.output.length === 0) throw error;
      // A git hook that refuses the agent's files must not keep the session open for ever.
      await tx.discard();
      const warnings = [`The output stays on disk, not committed: ${messageOf(error)}`];
      await commitClose(tx, { ...closing, work: { ...work, output: [], warnings } });
    });
  }
  removeSession(root, id);
}
