// What each commit has to say in a channel.

import { REPLY_TRAILER, SENT_TRAILER } from '../../rules/messages/send.ts';
import { ARCHIVING, CHANGE_TRAILER, noticesIn } from '../../store/git/trailers.ts';
import { type Outgoing, trailersBeside } from '../../store/outbox/commits.ts';
import type { NoticeFields } from '../../task/notices.ts';
import { STEP_TRAILER } from '../../task/steps.ts';
import type { Task } from '../../task/task.ts';
import type { Channel } from '../../team/slack-settings.ts';

export const THREAD_TRAILER: string = 'Slack-Thread';
/** A commit that names more tasks than this, such as an import, would open a thread for each. */
const MOST_TASKS: number = 4;

export interface Post {
  key: string;
  text: string;
  /** What a notice asks, and its commit. */
  asks?: NoticeFields & { commit: string };
  /** It goes into this task's thread. */
  task?: Pick<Task, 'id' | 'title'>;
  /** It answers a person here. */
  thread?: string;
}

/** Archiving names tasks too, and is no news of any. */
function tasksOf({ trailers }: Outgoing): string[] {
  if (trailers(CHANGE_TRAILER).includes(ARCHIVING)) return [];
  const named = trailers('Task');
  const stepped = trailers(STEP_TRAILER).map((step) => step.split(' ')[0]);
  return named.filter((id, at) => named.length <= MOST_TASKS || at === 0 || stepped.includes(id));
}

/** The threads of this channel in which the messages were given that the commit replies to. */
async function threadsOf(root: string, { trailers }: Outgoing, channel: string | null): Promise<string[]> {
  const found = trailers(REPLY_TRAILER).map((message) => trailersBeside(root, SENT_TRAILER, message, THREAD_TRAILER));
  const places = [...new Set((await Promise.all(found)).flat())].map((place) => place.split(' '));
  return places.flatMap(([id, thread]) => (id === channel && thread ? thread : []));
}

export async function postsFor(
  channel: Channel & { id: string | null },
  commits: Outgoing[],
  { root, findTask }: { root: string; findTask(id: string): Promise<Task | null> },
): Promise<Post[]> {
  const posts: Post[] = [];
  for (const outgoing of commits) {
    const { key, commit, subject, said } = outgoing;
    for (const [at, { text, fields }] of noticesIn(outgoing.trailers).entries()) {
      if (fields?.kind === 'answer') {
        const threads = await threadsOf(root, outgoing, channel.id);
        posts.push(...threads.map((thread) => ({ key: `${key} ${at} ${thread}`, text, thread })));
      } else if (channel.isTeam && fields?.kind !== 'hold')
        posts.push({ key: `${key} ${at}`, text, ...(fields && { asks: { ...fields, commit } }) });
    }
    for (const id of channel.agents.length > 0 ? tasksOf(outgoing) : []) {
      const task = await findTask(id);
      if (task === null || !channel.agents.includes(task.agent)) continue;
      // The task that a commit is about comes first among its trailers.
      const text = said && id === outgoing.trailers('Task')[0] ? `${subject}\n${said}` : subject;
      posts.push({ key: `${key} ${id}`, text, task });
    }
  }
  return posts;
}
