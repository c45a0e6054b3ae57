import type { Ending } from '../agent-call.ts';

/** No task is to blame for these: the sign-in, the account's credit, its rights, or the model's name. */
const CANNOT_USE = [401, 402, 403, 404];

/** What a failed request to the model's API means for the session. A null status is no answer at all. */
export function apiFailure(status: number | null, reason: string, resetsAt: number | null): Ending {
  if (status === null || CANNOT_USE.includes(status)) return { kind: 'unavailable', reason };
  if (status === 408 || status === 429 || status >= 500) return { kind: 'limited', reason, resetsAt };
  return { kind: 'failed', reason };
}
