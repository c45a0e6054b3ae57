// Posts what is due. What is left goes with the next notice or heartbeat.

import { resolveCommit } from '../../store/git/repository.ts';
import { commitsAfter, type Outgoing, startingPoint } from '../../store/outbox/commits.ts';
import { noteDeliveryFailure } from '../../store/outbox/notices.ts';
import { anyTask, openView, type View } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { type Post, postsFor } from './posts.ts';
import { type Round, sideBySide } from './round.ts';

export async function sendDue(round: Round): Promise<void> {
  const { runtime, repository, channels } = round;
  const { root } = repository;
  const head = await resolveCommit(root, 'HEAD');
  if (head === null) return;

  // Most channels are at the same commit, so git is asked once for them all.
  const backlogs = new Map<string | null, Promise<{ from: string; commits: Outgoing[] }>>();
  const readBacklog = async (cursor: string | null): Promise<{ from: string; commits: Outgoing[] }> => {
    const from = cursor === head ? head : await startingPoint(root, cursor, head);
    return { from, commits: from === head ? [] : await commitsAfter(repository, from, head) };
  };
  let view: Promise<View> | undefined;
  const findTask = async (id: string): Promise<Task | null> => {
    view ??= openView(root);
    return anyTask(await view, id).catch(() => null);
  };

  await sideBySide(channels, async (channel) => {
    const state = round.state.of(channel.key);
    if (state.postAt > runtime.now()) return;
    const backlog = backlogs.get(state.cursor) ?? readBacklog(state.cursor);
    backlogs.set(state.cursor, backlog);
    const { from, commits } = await backlog;
    state.unsure ||= from !== state.cursor;
    state.cursor = from;
    const sent = new Set(state.sent);
    const all: Post[] = [
      ...(await postsFor({ ...channel, id: state.id }, commits, { root, findTask })),
      ...state.answers,
    ];
    const due = all.filter(({ key }) => !sent.has(key));
    if (due.length > 0) {
      const { Poster } = await import('./poster.ts');
      const since = commits.reduce((time, { at }) => Math.min(time, at), Date.now());
      if (!(await new Poster(round, channel, since).postAll(due))) return;
    }
    Object.assign(state, { cursor: head, sent: [], answers: [], unsure: false, failure: null });
  });
  const failures = new Set(channels.flatMap(({ key }) => round.state.of(key).failure ?? []));
  noteDeliveryFailure(root, [...failures].join('; ') || null);
}
