import type { Price } from '../../team/settings.ts';
import type { Usage } from '../agent-call.ts';

/** `cachedTokens` is the part of `inputTokens` that was read from the provider's cache. */
export type Spent = Usage & { cachedTokens?: number };

/** The runner's own dollars if it gave any, else its tokens at the team's price, else unknown. */
export function priceUsage({ inputTokens, outputTokens, usd, cachedTokens = 0 }: Spent, price: Price | null): Usage {
  if (usd !== null || price === null || inputTokens === null || outputTokens === null) {
    return { inputTokens, outputTokens, usd };
  }
  const input = (inputTokens - cachedTokens) * price.input + cachedTokens * (price.cached_input ?? price.input);
  return { inputTokens, outputTokens, usd: (input + outputTokens * price.output) / 1e6 };
}
