// What the protocol says of money: dollars so far, if the agent likes, and perhaps tokens when a turn ends.
import type { UsageUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import type { Run } from '../run.ts';
import type { Spent } from '../usage.ts';

const count = z.catch(z.number(), 0);
const turn = z.object({
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number(), thoughtTokens: count }),
});

export interface Spending {
  hear(update: UsageUpdate): void;
  endTurn(response: unknown): void;
}

export function followSpending(run: Run): Spending {
  const spent: Spent = { inputTokens: null, outputTokens: null, usd: null };
  let isWhole = true;
  return {
    hear({ cost }): void {
      // An agent says 0 of a model whose price it does not know.
      if (cost?.currency === 'USD' && cost.amount > 0) run.spend(Object.assign(spent, { usd: cost.amount }));
    },
    endTurn(response): void {
      const usage = turn.safeParse(response).data?.usage;
      isWhole &&= usage !== undefined;
      spent.inputTokens = usage && isWhole ? (spent.inputTokens ?? 0) + usage.inputTokens : null;
      spent.outputTokens =
        usage && isWhole ? (spent.outputTokens ?? 0) + usage.outputTokens + usage.thoughtTokens : null;
      run.spend(spent);
    },
  };
}
