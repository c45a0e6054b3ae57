// Posts to one channel, in order and each post once.

import { postToSlack } from '../../slack/client.ts';
import { describeFailure, readFailure } from '../../slack/failure.ts';
import { channelId, type Message, readMessages } from '../../slack/read.ts';
import type { ChannelState } from '../../store/outbox/slack-state.ts';
import { redactNew } from '../../store/read/secrets.ts';
import type { View } from '../../store/read/view.ts';
import { HOUR, SECOND } from '../../task/time.ts';
import type { Channel } from '../../team/slack-settings.ts';
import type { Post } from './posts.ts';
import { askOf } from './requests.ts';
import { Calls, type Round } from './round.ts';

export class Poster {
  private readonly round: Round;
  private readonly channel: Channel;
  private readonly state: ChannelState;
  private readonly calls: Calls;
  private readonly view: View | null;
  private readonly unsure: boolean;
  private readonly oldest: string;
  private readonly read: Map<string | undefined, Message[]> = new Map();

  /** None of the posts can have gone out before `since`. */
  constructor(round: Round, channel: Channel, since: number, view: View | null) {
    this.view = view;
    this.round = round;
    this.channel = channel;
    this.state = round.state.of(channel.key);
    this.calls = new Calls(round, channel);
    this.unsure = this.state.unsure;
    // The hour allows for a clock that differs from Slack's.
    this.oldest = String(Math.floor((since - HOUR) / SECOND));
  }

  /** An app that may not read cannot tell what is there. A notice is then better doubled than lost. */
  private async alreadyThere(thread: string | undefined): Promise<Message[]> {
    try {
      this.state.id ??= await this.calls.make((access) => channelId(access, this.channel.name));
      const { id } = this.state;
      return await this.calls.make((access) => readMessages(access, id, thread ?? this.oldest, thread));
    } catch (error) {
      if (readFailure(error).mend === null) throw error;
      return [];
    }
  }

  /** Returns the message's ts. */
  private async once(key: string, text: string, thread?: string): Promise<string> {
    if (this.unsure) {
      const there = this.read.get(thread) ?? (await this.alreadyThere(thread));
      this.read.set(thread, there);
      const found = there.find(({ metadata }) => metadata?.event_payload.key === key);
      if (found) return found.ts;
    }
    const [shown = ''] = await redactNew(this.round.team.root, [text]);
    // Saved first, in case this process dies while the post is on its way.
    this.state.unsure = true;
    this.round.state.save();
    const message = { channel: this.channel.name, key, thread, text: shown };
    const { ts, channel } = await this.calls.make((access) => postToSlack(access, message));
    Object.assign(this.state, { id: channel, unsure: this.unsure, failure: null });
    this.read.set(ts, []);
    return ts;
  }

  /** False if there was time only to open its thread. */
  private async post({ key, text, asks, task, thread }: Post): Promise<boolean> {
    const { state, round } = this;
    if (task && state.threads[task.id] === undefined) {
      state.threads[task.id] = await this.once(task.id, `${task.id}: ${task.title}`);
      if (!this.calls.hasTime) return false;
    }
    const asked = asks && this.view ? await askOf(this.view, asks) : null;
    const listens = round.slack.allow.length > 0;
    const lines = [text, ...(asked?.about ?? []), ...(asked && listens ? asked.how : [])];
    const ts = await this.once(key, lines.join('\n'), task ? state.threads[task.id] : thread);
    if (asked && listens) {
      const replaced = state.requests.filter(({ kind, task }) => kind !== 'question' && task === asked.ask.task);
      for (const earlier of replaced) earlier.closedAt ??= round.runtime.now();
      state.requests.unshift({ ...asked.ask, ts, heard: ts, closedAt: null });
    }
    state.sent.push(key);
    return true;
  }

  /** False if some are left. */
  async postAll(posts: Post[]): Promise<boolean> {
    const before = this.state.sent.length;
    try {
      for (const post of posts) {
        // However slow Slack is, a round gets one post further.
        if (!this.calls.hasTime && this.state.sent.length > before) return false;
        if (!(await this.post(post))) return false;
      }
      return true;
    } catch (error) {
      const failure = readFailure(error);
      const turnedAway = failure.mend !== null || failure.retryAfterMs !== null;
      if (turnedAway) this.state.unsure = this.unsure;
      this.state.failure = describeFailure(failure, this.channel.name);
      this.state.postAt = failure.retryAfterMs === null ? 0 : this.round.runtime.now() + failure.retryAfterMs;
      return false;
    }
  }
}
