import * as z from 'zod/mini';
import { messageOf } from '../../../task/problem.ts';
import type { Ending } from '../../agent-call.ts';
import { apiFailure, failureInWords, meetsEveryTask } from '../api-failure.ts';

const NEEDS_SIGN_IN: number = -32_000;
const rpcError = z.object({ code: z.number(), data: z.optional(z.unknown()) });

/** What an agent's error means for the session. Some agents give the API's status as its code. */
export function failureOf(error: unknown, hasReplied: boolean): Ending {
  const { code = 0, data } = rpcError.safeParse(error).data ?? {};
  const details = z.object({ details: z.string() }).safeParse(data).data?.details;
  const reason = [messageOf(error), details].filter(Boolean).join(': ');
  if (code === NEEDS_SIGN_IN) return { kind: 'unavailable', reason: `The agent is not signed in: ${reason}` };
  const wait = Number(/retry (?:in|after) ([\d.]+)s/i.exec(reason)?.[1]);
  const resetsAt = wait ? Date.now() + wait * 1000 : null;
  // 500 is also what they give for an error with no status.
  const failed = code >= 400 && code !== 500 ? apiFailure(code, reason, resetsAt) : failureInWords(reason, resetsAt);
  return failed.kind === 'failed' && meetsEveryTask(reason, hasReplied) ? { kind: 'unavailable', reason } : failed;
}
