// Codex prints its tokens only when a turn succeeds. Its own record of the session, the rollout, has them as it goes.

import * as z from 'zod/mini';
import type { UsageWindow } from '../../../team/usage-window.ts';
import { followLines } from '../follow-lines.ts';
import { readJsonLine } from '../json.ts';

export const codexTokens = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.catch(z.number(), 0),
  output_tokens: z.number(),
});
export type CodexTokens = z.infer<typeof codexTokens>;

const window = z.nullish(
  z.object({ used_percent: z.number(), window_minutes: z.nullish(z.number()), resets_at: z.nullish(z.number()) }),
);
const tokenCount = z.object({
  payload: z.object({
    type: z.literal('token_count'),
    info: z.nullish(z.object({ total_token_usage: codexTokens })),
    rate_limits: z.nullish(z.object({ primary: window, secondary: window })),
  }),
});

export interface Standing {
  tokens: CodexTokens | null;
  /** When the subscription's exhausted limits have all reset. */
  resetsAt: number | null;
  /** A new list each time that they are reported. */
  windows: UsageWindow[] | null;
  /** Tool calls that have no result yet. */
  calls: number;
  /** When a call or a result was last added. */
  calledAt: number;
}

const LONGEST_LINE = 100_000;
const CALL = /"payload":\{"type":"(?:function|custom_tool)_call(_output)?"/;

/** Each call reads what has been added since the last one. */
export function followRollout(): (path: string) => Standing {
  const standing: Standing = { tokens: null, resetsAt: null, windows: null, calls: 0, calledAt: 0 };

  function take(line: string): void {
    const call = CALL.exec(line);
    if (call) Object.assign(standing, { calls: standing.calls + (call[1] ? -1 : 1), calledAt: Date.now() });
    if (!line.includes('"token_count"')) return;
    const { info, rate_limits: limits } = readJsonLine(tokenCount, line)?.payload ?? {};
    standing.tokens = info?.total_token_usage ?? standing.tokens;
    if (!limits) return;
    const resets = [limits.primary, limits.secondary].map((limit) =>
      limit && limit.used_percent >= 100 ? (limit.resets_at ?? 0) : 0,
    );
    standing.windows = [limits.primary, limits.secondary].flatMap((limit) =>
      limit?.window_minutes && limit.resets_at
        ? [{ minutes: limit.window_minutes, percent: limit.used_percent, resetsAt: limit.resets_at * 1000 }]
        : [],
    );
    standing.resetsAt = Math.max(...resets) * 1000 || null;
  }

  const follow = followLines(LONGEST_LINE, take);
  return (path) => {
    follow(path);
    return standing;
  };
}
