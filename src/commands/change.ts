import { commentTypedText } from '../rules/messages/after-submission.ts';
import type { Runtime } from '../rules/runtime.ts';
import { whySessionEnds } from '../rules/sessions/on-task.ts';
import { FRESH_SUBMISSION, move } from '../rules/tasks/move.ts';
import { listSessions, readSession, stopReason } from '../store/local/sessions.ts';
import { transact } from '../store/write/transact.ts';
import type { Transaction } from '../store/write/transaction.ts';
import { type Actor, crewtabFor } from '../task/actor.ts';
import { sessionOver } from './caller.ts';

/** Before anything can take the task for finished and release what waits on it. */
async function interceptTypedCompletions(tx: Transaction): Promise<void> {
  const { root } = tx.team;
  for (const session of listSessions(root)) {
    const task = tx.board.byId.get(session.task ?? '');
    if (session.mode !== 'work' || task?.status !== 'completed' || tx.board.faulty.has(task.id)) continue;
    const actor = crewtabFor(session.agent);
    await move(tx, actor, 'intercept', task, FRESH_SUBMISSION);
    const body = 'It was marked completed in the file while a session held it, which is a submission.';
    await tx.commit({ actor, task: task.id, what: 'in-review', body });
  }
}

function requireLiveSession(tx: Transaction, actor: Actor | undefined): void {
  if (actor?.kind !== 'agent' || actor.session === null) return;
  const session = readSession(tx.team.root, actor.session.id);
  const cause =
    session === null ? 'it has ended' : (stopReason(tx.team.root, session.id) ?? whySessionEnds(session, tx.board));
  if (cause !== null) throw sessionOver(cause);
}

/** For a command that was given elsewhere: runs under the lock first, to refuse it or to add trailers to its commit. */
export type Relay = (tx: Transaction) => void;

function hasNotices({ team, made }: Transaction): boolean {
  const posted = team.settings.slack?.agent_channels ? /^(Notice|Task): /m : /^Notice: /m;
  return made.some((message) => posted.test(message));
}

/**
 * A transaction for a command: the caller's right to write is checked under the lock. What follows from its commits is
 * done afterwards, even if a later step fails. With `post: false`, the caller sends the notices when it has time.
 */
export async function change<T>(
  runtime: Runtime & { actor?: Actor; relay?: Relay },
  decide: (tx: Transaction) => Promise<T>,
  { post }: { post: boolean } = { post: true },
): Promise<T> {
  const tries: Transaction[] = [];
  try {
    return await transact(runtime.root, async (tx) => {
      tries.push(tx);
      await interceptTypedCompletions(tx);
      await commentTypedText(runtime, tx);
      requireLiveSession(tx, runtime.actor);
      runtime.relay?.(tx);
      return decide(tx);
    });
  } finally {
    await Promise.all(tries.flatMap((tx) => tx.effects).map((effect) => runtime.carryOut(effect)));
    // An agent's process has no Slack token; its supervisor sends for it.
    const inSession = runtime.actor?.kind === 'agent' && runtime.actor.session !== null;
    const team = post && !inSession && !runtime.relay && tries.findLast(hasNotices)?.team;
    if (team) await runtime.carryOut({ kind: 'post', team });
  }
}
