// notify/: telling people. It may import os/ and the pure layers. The client is heavy, so import this file lazily.
import { LogLevel, WebClient } from '@slack/web-api';
import { fetchThrough, type Network } from '../os/network.ts';
import { SECOND } from '../task/time.ts';
import { channelKey } from '../team/slack-settings.ts';
import { BadToken, NO_THREAD, readFailure } from './failure.ts';

export interface SlackAccess {
  token: string;
  apiUrl: string;
  network?: Network;
}

export interface SlackMessage {
  /** `#name`, a bare name or an ID. */
  channel: string;
  text: string;
  thread?: string;
  /** Travels unseen with the message, so that it can be found if Slack's answer is lost. */
  key: string;
}

const TIMEOUT_MS = 3 * SECOND;
/** Slack splits a message of over 4,000 characters into several. */
const MAX_TEXT = 4000;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/** fetch would refuse any other as a header, and quote it in its error. */
const TOKEN = /^[!-~]+$/;

/** Left to itself the client never times out, retries for half an hour, and sleeps through a 429. */
export function connect({ token, apiUrl, network }: SlackAccess): WebClient {
  if (!TOKEN.test(token)) throw new BadToken();
  return new WebClient(token, {
    slackApiUrl: apiUrl,
    ...(network && { fetch: fetchThrough(network) }),
    timeout: TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: LogLevel.ERROR,
  });
}

/** Escaped, `<!channel>` and `<@U1>` ping nobody. A cut leaves no half of an escape or of an emoji. */
function plainText(text: string): string {
  const escaped = text.slice(0, MAX_TEXT + 1).replace(/[&<>]/g, (character) => ESCAPES[character] ?? character);
  if (escaped.length <= MAX_TEXT) return escaped;
  return `${escaped.slice(0, MAX_TEXT - 1).replace(/&[a-z]*$|[\uD800-\uDBFF]$/, '')}…`;
}

/** After a timeout the message may have arrived all the same. */
export async function postToSlack(
  access: SlackAccess,
  message: SlackMessage,
): Promise<{ ts: string; channel: string }> {
  const { channel, text, thread, key } = message;
  try {
    const answer = await connect(access).chat.postMessage({
      channel: channelKey(channel),
      text: plainText(text),
      thread_ts: thread,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      metadata: { event_type: 'crewtab_post', event_payload: { key } },
    });
    return { ts: answer.ts ?? '', channel: answer.channel ?? channel };
  } catch (error) {
    // A deleted or locked thread would hold up its channel for ever.
    if (thread === undefined || !NO_THREAD.test(readFailure(error).code ?? '')) throw error;
    return postToSlack(access, { channel, text, key });
  }
}
