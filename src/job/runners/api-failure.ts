import type { Ending } from '../agent-call.ts';

/** No task is to blame for these: the sign-in, the account's credit, its rights, or the model's name. */
const CANNOT_USE = [401, 402, 403, 404, 407, 426];

/** The APIs answer these with 400, as they do a prompt that is too long, so only the words tell them apart. */
const OF_THE_ACCOUNT: RegExp[] = [
  /usage limits?|spend(ing)? (limit|cap)|credit balance|billing|quota/i,
  /(organi[sz]ation|account|workspace|project)\b.{0,60}\b(disabled|deactivated|suspended|archived|verified|on hold)/i,
  /disabled organi[sz]ation/i,
  /accept\b.{0,60}\bterms|\bterms\b.{0,120}\baccept/is,
  /(newer|latest|minimum|unsupported) version|version\b.{0,80}\b(too old|no longer supported|or (higher|later|newer))|needs an update|claude update/i,
  /model\b.{0,80}\b(not supported|does not exist|is invalid)|invalid model|on-demand throughput|anthropic-beta/i,
];

/** What a task's own text can bring about. */
const OF_THE_PROMPT: RegExp =
  /\b(prompt|input|messages|content|context)\b|too (long|large)|usage polic|flagged|safeguard|safety/i;

/** A first request is much the same for every task, so all would meet its refusal, unless that is about the prompt. */
export const meetsEveryTask = (reason: string, hasReplied: boolean): boolean =>
  !hasReplied && !OF_THE_PROMPT.test(reason);

export const isAccountFault = (reason: string): boolean => OF_THE_ACCOUNT.some((wording) => wording.test(reason));

/** What a failed request to the model's API means for the session. A null status is no answer at all. */
export function apiFailure(status: number | null, reason: string, resetsAt: number | null): Ending {
  if (status === null || CANNOT_USE.includes(status)) return { kind: 'unavailable', reason };
  if (status === 408 || status === 429 || status >= 500) return { kind: 'limited', reason, resetsAt };
  return { kind: isAccountFault(reason) ? 'unavailable' : 'failed', reason };
}

/** The failures that name no HTTP status, with the status they stand for. */
const WORDINGS: [RegExp, number | null][] = [
  [/usage limit|rate limit|too many requests|exhausted your|out of credits|spend cap/i, 429],
  [/high demand|at capacity|overloaded|stream disconnected/i, 503],
  [/quota exceeded|billing/i, 402],
  [/sign in again|log in again|refresh token|not logged in/i, 401],
  [/model.{0,80}(not supported|does not exist)/i, 404],
  [/connection failed|error sending request|fetch failed|cannot connect/i, null],
];

/** The same, for a CLI that gives a failure only as prose. */
export function failureInWords(message: string, resetsAt: number | null): Ending {
  const status = /\b(?:status:? |code": ?)([45]\d\d)\b/.exec(message)?.[1];
  if (status !== undefined) return apiFailure(Number(status), message, resetsAt);
  const wording = WORDINGS.find(([pattern]) => pattern.test(message));
  if (wording) return apiFailure(wording[1], message, resetsAt);
  return { kind: isAccountFault(message) ? 'unavailable' : 'failed', reason: message };
}
