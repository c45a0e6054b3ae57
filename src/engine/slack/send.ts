// Posts what is due. What is left goes with the next notice or heartbeat.

import { resolveCommit } from '../../store/git/repository.ts';
import { commitsAfter, type Outgoing, startingPoint } from '../../store/outbox/commits.ts';
import { noteDeliveryFailure } from '../../store/outbox/notices.ts';
import { anyTask } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { queueAlerts, settledHolds } from './alerts.ts';
import { type Post, postsFor } from './posts.ts';
import { mustWait, type Round, sideBySide } from './round.ts';

export async function sendDue(round: Round): Promise<void> {
  const { runtime, repository, channels } = round;
  const { root } = repository;
  const head = await resolveCommit(root, 'HEAD');
  if (head === null) return;
  const holds = await settledHolds(runtime);

  // Most channels are at the same commit, so git is asked once for them all.
  const backlogs = new Map<string | null, Promise<{ from: string; commits: Outgoing[] }>>();
  const readBacklog = async (cursor: string | null): Promise<{ from: string; commits: Outgoing[] }> => {
    const from = cursor === head ? head : await startingPoint(root, cursor, head);
    return { from, commits: from === head ? [] : await commitsAfter(repository, from, head) };
  };
  const backlogOf = (cursor: string | null): ReturnType<typeof readBacklog> => {
    const backlog = backlogs.get(cursor) ?? readBacklog(cursor);
    backlogs.set(cursor, backlog);
    return backlog;
  };
  const view = holds.team?.view ?? null;
  const findTask = async (id: string): Promise<Task | null> => view && anyTask(view, id).catch(() => null);

  await sideBySide(channels, async (channel) => {
    const state = round.state.of(channel.key);
    if (channel.isTeam) queueAlerts(state, holds);
    if (mustWait(state.postAt, runtime.now())) return;
    // The commits of a team that is stopped may be another branch's, so they wait.
    const { from, commits } = holds.stopped ? { from: state.cursor, commits: [] } : await backlogOf(state.cursor);
    state.unsure ||= from !== state.cursor;
    state.cursor = from;
    const sent = new Set(state.sent);
    const all: Post[] = [
      ...(await postsFor({ ...channel, id: state.id }, commits, { root, findTask })),
      ...state.answers,
      ...state.alerts,
    ];
    const due = all.filter(({ key }) => !sent.has(key));
    if (due.length > 0) {
      const { Poster } = await import('./poster.ts');
      const since = [...commits, ...state.alerts].reduce((time, { at }) => Math.min(time, at), Date.now());
      if (!(await new Poster(round, channel, since, view).postAll(due))) return;
    }
    Object.assign(state, { answers: [], alerts: [], failure: null });
    if (!holds.stopped) Object.assign(state, { cursor: head, sent: [], unsure: false });
  });
  const failures = new Set(channels.flatMap(({ key }) => round.state.of(key).failure ?? []));
  noteDeliveryFailure(root, [...failures].join('; ') || null);
}
