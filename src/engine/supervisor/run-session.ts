import { appendToLog, startLine } from '../../store/local/session-log.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { liveLogPath } from '../../store/local/sessions.ts';
import { liveTask, openView, type View } from '../../store/read/view.ts';
import { messageOf } from '../../task/problem.ts';
import { closeSession } from '../close/close-session.ts';
import { collectWork } from '../session/collect-work.ts';
import { keepResult, NOTHING_SPENT, type Result, readResult } from '../session/result.ts';
import type { Close, Supervision } from '../session/supervision.ts';
import { runReview } from './run-review.ts';
import { ProjectFault, runWork } from './run-work.ts';

async function runAgentOf(run: Supervision<TaskSession>, view: View): Promise<Result> {
  const { runtime, session } = run;
  try {
    const task = liveTask(view, session.task);
    return { ...(await (session.mode === 'work' ? runWork : runReview)(run, view, task)), started: true };
  } catch (error) {
    const known = readResult(runtime.root, session.id);
    // Once the agent has started, what it spent is unknown, and the session is closed as a crash.
    if (known.started) return { ...known, ending: { kind: 'crashed', reason: messageOf(error) } };
    const kind = error instanceof ProjectFault ? 'unprepared' : 'failed';
    const ending: Result['ending'] = run.signal.aborted ? { kind: 'stopped' } : { kind, reason: messageOf(error) };
    return { ending, usage: NOTHING_SPENT, started: false };
  }
}

/** Runs the agent, and returns the step that closes its session under the lock. */
export async function runSession(run: Supervision<TaskSession>): Promise<Close> {
  const { runtime, session } = run;
  const { root } = runtime;
  appendToLog(liveLogPath(root, session.id), startLine(session.mode, session.agent, runtime.now()));
  const view = await openView(root);
  const result = keepResult(root, session.id, await runAgentOf(run, view));
  const work = await collectWork(view.team, session, view.board.byId.get(session.task)?.title);
  // From memory, so that the cost is recorded even if .crewtab/ was deleted meanwhile.
  return (tx) => closeSession(tx, session, work, runtime.now(), result);
}
