// What a failed call to Slack means: try again, or tell the owner what to mend.
import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { messageOf } from '../task/problem.ts';
import { SECOND } from '../task/time.ts';

export interface Failure {
  /** Slack's own name for the error, if it gave one. */
  code: string | null;
  cause: string;
  /** Null if waiting may be enough. */
  mend: string | null;
  retryAfterMs: number | null;
}

const PASSING =
  /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org)$/;
const CHECK_URL = 'Check slack.api_url in crewtab.yaml.';

export const INVITE: string = 'Invite the app to the channel: type /invite there.';
export const FIND_CHANNEL: string =
  "Check the channel's name under slack in crewtab.yaml. Invite the app to a private channel.";
export const UNARCHIVE: string = 'Unarchive the channel, or name another in crewtab.yaml.';
const ADD_SCOPE: string = 'Give the Slack app the scopes that crewtab doctor names, and reinstall it.';
export const NEW_TOKEN: string = "Set SLACK_BOT_TOKEN in .env to the app's bot token, which starts with xoxb-.";

export const NO_THREAD: RegExp =
  /^(thread_not_found|cannot_reply_to_message|restricted_action_(thread_locked|non_threadable_channel))$/;

export class BadToken extends Error {}
export class UnseenChannel extends Error {}

const MENDS: [RegExp, string][] = [
  [/^(not_authed|invalid_auth|account_inactive|token_revoked|token_expired|not_allowed_token_type)$/, NEW_TOKEN],
  [/^missing_scope$/, ADD_SCOPE],
  [/^channel_not_found$/, FIND_CHANNEL],
  [/^not_in_channel$/, INVITE],
  [/^is_archived$/, UNARCHIVE],
  [/^restricted_action/, 'Ask an admin of the workspace to let the app post in the channel.'],
];

export function readFailure(error: unknown): Failure {
  const passing = { code: null, mend: null, retryAfterMs: null };
  if (error instanceof BadToken) {
    return { ...passing, cause: 'The Slack token is empty, or holds a space or an odd character', mend: NEW_TOKEN };
  }
  if (error instanceof UnseenChannel) return { ...passing, cause: 'Slack lists no channel', mend: FIND_CHANNEL };
  if (error instanceof WebAPIRateLimitedError) {
    return { ...passing, cause: 'Slack is limiting the rate of calls', retryAfterMs: error.retryAfter * SECOND };
  }
  if (error instanceof WebAPIHTTPError) {
    const mend = error.statusCode >= 500 || error.statusCode === 408 ? null : CHECK_URL;
    return { ...passing, cause: `Slack answered with HTTP ${error.statusCode}`, mend };
  }
  if (error instanceof WebAPIPlatformError) {
    const code = error.data.error;
    // The client reports a body that is not JSON, such as a network's sign-in page, as the error's name.
    if (!/^\w{1,80}$/.test(code ?? '')) return { ...passing, cause: "The answer did not come from Slack's API" };
    const mend = MENDS.find(([codes]) => codes.test(code))?.[1] ?? "Look this error up in Slack's API reference.";
    return { ...passing, code, cause: `Slack answered ${code}`, mend: PASSING.test(code) ? null : mend };
  }
  const reason = error instanceof WebAPIRequestError ? (error.original.cause ?? error.original) : error;
  return { ...passing, cause: `Slack could not be reached: ${messageOf(reason)}` };
}

export function describeFailure({ cause, mend }: Failure, channel: string): string {
  return mend === null ? cause : `${cause} for ${channel}. ${mend}`;
}
