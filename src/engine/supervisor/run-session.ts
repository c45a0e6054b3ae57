import type { SavedWork } from '../../job/job.ts';
import { Lost, Unfit } from '../../job/worker/peer.ts';
import { appendToLog, startLine } from '../../store/local/session-log.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { liveLogPath } from '../../store/local/sessions.ts';
import { localProjectFor } from '../../store/read/projects.ts';
import { liveTask, openView, type View } from '../../store/read/view.ts';
import { tailOf } from '../../task/notices.ts';
import { messageOf } from '../../task/problem.ts';
import { closeSession } from '../close/close-session.ts';
import { collectWork } from '../session/collect-work.ts';
import { keepLevel } from '../session/keep-level.ts';
import { keepResult, NOTHING_SPENT, type Result, readResult } from '../session/result.ts';
import type { Close, Supervision } from '../session/supervision.ts';
import { leftObjection } from './left-objection.ts';
import { runPlan } from './run-plan.ts';
import { runReview } from './run-review.ts';
import { runWork } from './run-work.ts';

async function runAgentOf(run: Supervision<TaskSession>, view: View): Promise<Result & { saved?: SavedWork | null }> {
  const { runtime, session } = run;
  const notStarted = (kind: 'unprepared' | 'failed' | 'lost' | 'stopped', reason: string): Result => ({
    ending: run.signal.aborted ? { kind: 'stopped' } : { kind, reason },
    usage: NOTHING_SPENT,
    started: false,
  });
  try {
    const task = liveTask(view, session.task);
    if (session.mode === 'review') return { ...(await runReview(run, view, task)), started: true };
    // A project that cannot be opened is the job's to report.
    const project = await localProjectFor(view.team, task).catch(() => null);
    if (project) await keepLevel(view.team, project).catch(() => {});
    const github = task.pullRequest !== null && project?.github;
    if (github) await (await import('../intake/hear-pull.ts')).hearPullBeforeWork(runtime, github, task);
    const current = github ? await openView(runtime.root) : view;
    const heard = liveTask(current, task.id);
    if (heard.status === 'blocked') return notStarted('stopped', `${task.id} is blocked`);
    const result = await (session.mode === 'plan' ? runPlan : runWork)(run, current, heard);
    if (result.kind === 'ran') return { ...result, started: true };
    const reason = result.reason + tailOf(result.output, 300);
    return notStarted(result.ofProject ? 'unprepared' : 'failed', reason);
  } catch (error) {
    const known = readResult(runtime.root, session.id);
    // Once the agent has started, what it spent is unknown, and the session is closed as a crash.
    const reason = messageOf(error);
    if (known.started) return { ...known, ending: { kind: error instanceof Lost ? 'lost' : 'crashed', reason } };
    return notStarted(error instanceof Lost ? 'lost' : error instanceof Unfit ? 'unprepared' : 'failed', reason);
  }
}

/** Runs the agent, and returns the step that closes its session under the lock. */
export async function runSession(run: Supervision<TaskSession>): Promise<Close> {
  const { runtime, session } = run;
  const { root } = runtime;
  appendToLog(liveLogPath(root, session.id), startLine(session.mode, session.agent, runtime.now()));
  const view = await openView(root);
  const { saved, ...ran } = await runAgentOf(run, view);
  const result = keepResult(root, session.id, ran);
  const claimed = view.board.byId.get(session.task);
  const work = await collectWork(view.team, session, claimed, saved);
  // Work that cannot be read is for the gate to report.
  if (work.progress && claimed) work.progress = !(await leftObjection(root, claimed).catch(() => false));
  // From memory, so that the cost is recorded even if .crewtab/ was deleted meanwhile.
  return (tx) => closeSession(tx, session, work, runtime.now(), result);
}
