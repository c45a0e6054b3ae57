// Reading from Slack: its channels, and the messages in a channel or a thread.
import * as z from 'zod/mini';
import { channelKey } from '../team/slack-settings.ts';
import { connect, type SlackAccess } from './client.ts';
import { UnseenChannel } from './failure.ts';

const messageSchema = z.object({
  ts: z.string(),
  text: z._default(z.string(), ''),
  user: z.optional(z.string()),
  thread_ts: z.optional(z.string()),
  subtype: z.optional(z.string()),
  bot_id: z.nullish(z.string()),
  edited: z.optional(z.unknown()),
  metadata: z.catch(z.optional(z.object({ event_payload: z.object({ key: z.string() }) })), undefined),
});
export type Message = z.infer<typeof messageSchema>;

export interface ListedChannel {
  id?: string;
  name?: string;
  is_member?: boolean;
  is_archived?: boolean;
  is_private?: boolean;
}

const PAGE: number = 999;

/** By `channelKey`. Private channels take a scope of their own, so they are listed only if one is still missing. */
export async function findChannels(
  access: SlackAccess,
  names: string[],
  found: Map<string, ListedChannel>,
): Promise<void> {
  const keys = names.map(channelKey);
  for (const types of ['public_channel', 'private_channel']) {
    let cursor: string | undefined;
    do {
      if (keys.every((key) => found.has(key))) return;
      const page = await connect(access).conversations.list({ types, limit: PAGE, cursor });
      for (const channel of page.channels ?? []) {
        for (const key of keys) if (key === channel.id || key === channel.name) found.set(key, channel);
      }
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
  }
}

/** A name will do for a post, but reading takes the ID. */
export async function channelId(access: SlackAccess, name: string): Promise<string> {
  const key = channelKey(name);
  if (/^[A-Z]/.test(key)) return key;
  const found = new Map<string, ListedChannel>();
  await findChannels(access, [name], found);
  const id = found.get(key)?.id;
  if (id === undefined) throw new UnseenChannel();
  return id;
}

/** What came after `oldest` in a channel, or in one of its threads. Oldest first. */
export async function readMessages(
  access: SlackAccess,
  channel: string,
  oldest: string,
  thread?: string,
): Promise<Message[]> {
  const { conversations } = connect(access);
  const messages: Message[] = [];
  let cursor: string | undefined;
  do {
    const query = { channel, oldest, cursor, limit: PAGE, include_all_metadata: true };
    const page = await (thread ? conversations.replies({ ...query, ts: thread }) : conversations.history(query));
    messages.push(...z.array(messageSchema).parse(page.messages ?? []));
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  // A thread's first message comes whatever `oldest` is.
  return messages.filter(({ ts }) => Number(ts) > Number(oldest)).sort((a, b) => Number(a.ts) - Number(b.ts));
}

/** Where a channel ends now, by Slack's own clock. */
export async function latestTs(access: SlackAccess, channel: string): Promise<string> {
  return (await connect(access).conversations.history({ channel, limit: 1 })).messages?.[0]?.ts ?? '0';
}

export async function ownUserId(access: SlackAccess): Promise<string> {
  return (await connect(access).auth.test()).user_id ?? '';
}
