// Polls for what the allowed people have said, in channels and in the threads of requests.

import { describeFailure, NO_THREAD, readFailure } from '../../slack/failure.ts';
import { channelId, latestTs, type Message, ownUserId, readMessages } from '../../slack/read.ts';
import { readDirective } from '../../slack/words.ts';
import type { ChannelState, Request } from '../../store/outbox/slack-state.ts';
import { openView } from '../../store/read/view.ts';
import { DAY } from '../../task/time.ts';
import type { Channel } from '../../team/slack-settings.ts';
import { type Act, actOnce, directiveAct, replyAct } from './act.ts';
import { stands } from './requests.ts';
import { requireChecklist } from './review.ts';
import { Calls, mustWait, type Round, sideBySide } from './round.ts';

/** Well within Slack's 50 calls a minute. The rest have their turn at the next heartbeat. */
const THREADS_AT_ONCE: number = 10;
const TYPED_BY_A_PERSON: (string | undefined)[] = [undefined, 'thread_broadcast', 'file_share'];

interface Ear {
  round: Round;
  channel: Channel;
  id: string;
  state: ChannelState;
  calls: Calls;
}

function isAllowed({ slack }: Round, { user = '', bot_id: bot, subtype }: Message): boolean {
  return slack.allow.includes(user) && !bot && TYPED_BY_A_PERSON.includes(subtype);
}

async function answer({ round, id, state }: Ear, message: Message, act: Act): Promise<void> {
  const text = await actOnce(round.runtime, id, message, act);
  state.answers.push({ key: `answer ${message.ts}`, thread: message.thread_ts ?? message.ts, text });
}

async function hearDirectives(ear: Ear): Promise<void> {
  const { round, channel, id, state, calls } = ear;
  const { agents, manager } = round.team.settings;
  const { heard } = state;
  if (heard === null) {
    state.heard = await calls.make((access) => latestTs(access, id));
    return;
  }
  const messages = await calls.make((access) => readMessages(access, id, heard));
  const own = messages.filter((one) => isAllowed(round, one) && (one.thread_ts ?? one.ts) === one.ts);
  const app = own.some(({ text }) => text.includes('<@')) ? await calls.make(ownUserId) : '';
  const listener = !channel.isTeam && channel.agents.length === 1 ? channel.agents[0] : undefined;
  for (const message of messages) {
    const directive = own.includes(message) ? readDirective(message.text, app, agents) : null;
    if (directive) await answer(ear, message, directiveAct(directive.agent ?? listener ?? manager, directive.text));
    state.heard = message.ts;
    if (directive) round.state.save();
  }
}

function actOn(request: Request, raw: string): Act {
  const act = replyAct(request, raw);
  if (request.kind !== 'review') return act;
  return {
    ...act,
    check(tx): void {
      act.check?.(tx);
      requireChecklist(tx, request.task, raw);
    },
  };
}

/** False if the thread is gone. */
async function hearThread(ear: Ear, request: Request): Promise<boolean> {
  const { round, id, calls } = ear;
  const replies = await calls
    .make((access) => readMessages(access, id, request.heard, request.ts))
    .catch((error: unknown) => (NO_THREAD.test(readFailure(error).code ?? '') ? null : Promise.reject(error)));
  for (const message of replies ?? []) {
    if (isAllowed(round, message)) await answer(ear, message, actOn(request, message.text));
    request.heard = message.ts;
    round.state.save();
  }
  return replies !== null;
}

/** A request that is closed is read for one more day, so that a late reply is told so. */
async function hearReplies(ear: Ear): Promise<void> {
  const { round, state, calls } = ear;
  if (state.requests.length === 0) return;
  const now = round.runtime.now();
  const view = await openView(round.team.root);
  const { board } = view;
  for (const [at, request] of state.requests.slice(0, THREADS_AT_ONCE).entries()) {
    if (at > 0 && !calls.hasTime) return;
    const task = board.byId.get(request.task);
    // A queue that cannot be read just now has closed nothing.
    const unread = task === undefined && (board.unreadable.size > 0 || board.unusable.has(request.task));
    if (!unread && !stands(request, view)) request.closedAt ??= now;
    const kept = (await hearThread(ear, request)) && now - (request.closedAt ?? now) < DAY;
    state.requests = [...state.requests.filter((other) => other !== request), ...(kept ? [request] : [])];
  }
}

/** Every heartbeat reads the team's channel and its agent's own. */
export function listen(round: Round, agent: string): Promise<void> {
  const { runtime } = round;
  const channels = round.channels.filter(({ isTeam, agents }) => isTeam || agents.includes(agent));
  return sideBySide(channels, async (channel) => {
    const state = round.state.of(channel.key);
    if (mustWait(state.readAt, runtime.now())) return;
    const calls = new Calls(round, channel);
    try {
      state.id ??= await calls.make((access) => channelId(access, channel.name));
      const ear = { round, channel, id: state.id, state, calls };
      // Side by side, so that a slow Slack is waited for once, and neither is ever left without its turn.
      await sideBySide([hearDirectives, hearReplies], (hear) => hear(ear));
    } catch (error) {
      const failure = readFailure(error);
      if (failure.retryAfterMs !== null) state.readAt = runtime.now() + failure.retryAfterMs;
      else runtime.warn(`${channel.name} was not read: ${describeFailure(failure, channel.name)}`);
    }
  });
}
