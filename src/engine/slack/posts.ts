// What each commit has to say in a channel.

import { REPLY_TRAILER, SENT_TRAILER } from '../../rules/messages/send.ts';
import { type Outgoing, trailersBeside } from '../../store/outbox/commits.ts';
import { STEP_TRAILER } from '../../task/steps.ts';
import type { Task } from '../../task/task.ts';
import type { Channel } from '../../team/slack-settings.ts';

export const THREAD_TRAILER: string = 'Slack-Thread';
/** These ask nothing of anyone, so they stay out of the team's channel. */
const ANSWER: RegExp = /^(REPLY|POLL): /;

export interface Post {
  key: string;
  text: string;
  /** A notice's commit. */
  commit?: string;
  /** It goes into this task's thread. */
  task?: Pick<Task, 'id' | 'title'>;
  /** It answers a person here. */
  thread?: string;
}

/** Archiving names tasks too, and is no news of any. */
function tasksOf({ subject, trailers }: Outgoing): string[] {
  const stepped = trailers(STEP_TRAILER).map((step) => step.split(' ')[0]);
  const named: string[] = subject.match(/TASK-\d+/g) ?? [];
  return subject.includes(': archived (')
    ? []
    : trailers('Task').filter((id) => named.includes(id) || stepped.includes(id));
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
    for (const [at, text] of outgoing.trailers('Notice').entries()) {
      if (ANSWER.test(text)) {
        const threads = await threadsOf(root, outgoing, channel.id);
        posts.push(...threads.map((thread) => ({ key: `${key} ${at} ${thread}`, text, thread })));
      } else if (channel.isTeam) posts.push({ key: `${key} ${at}`, text, commit });
    }
    for (const id of channel.agents.length > 0 ? tasksOf(outgoing) : []) {
      const task = await findTask(id);
      if (task === null || !channel.agents.includes(task.agent)) continue;
      const text = said && subject.startsWith(`${id}:`) ? `${subject}\n${said}` : subject;
      posts.push({ key: `${key} ${id}`, text, task });
    }
  }
  return posts;
}
