// Over the protocol, opencode tells no cost until its turn ends, and nothing of a retry. A plugin prints them.
import * as z from 'zod/mini';
import type { Profile } from '../acp/profile.ts';
import { apiFailure } from '../api-failure.ts';
import { readJsonLine } from '../json.ts';
import type { Run } from '../run.ts';

export const PLUGIN: string = `const tell = (value) => require('node:fs').writeSync(2, JSON.stringify(value) + '\\n');
export const Crewtab = async () => ({
  async event({ event: { type, properties: { part, status, error } } }) {
    if (type === 'message.part.updated' && part.type === 'step-finish') tell(part);
    if (type === 'message.part.updated' && part.type === 'text' && !part.time) tell({ type: 'prompted' });
    if (type === 'session.status' && status.type === 'retry') tell(status);
    if (type === 'session.error' && error?.data?.statusCode) tell({ type: 'refused', status: error.data.statusCode, message: error.data.message });
  },
});
`;

const count = z.catch(z.number(), 0);
const pluginLine = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('step-finish'),
    cost: count,
    tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
  }),
  z.object({ type: z.literal('prompted') }),
  z.object({ type: z.literal('retry'), attempt: z.number(), message: z.string(), next: z.number() }),
  z.object({ type: z.literal('refused'), status: z.number(), message: z.string() }),
]);

/** Enough for a blip. Anything longer is for crewtab to wait out, with no session open. */
const LONGEST_WAIT_MS: number = 10_000;

export function readPlugin(run: Run): Pick<Profile, 'readLog' | 'nextPromptTaken'> {
  const spent = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, usd: 0 };
  let taken = (): void => {};
  function readLog(text: string): void {
    const line = readJsonLine(pluginLine, text);
    if (line?.type === 'prompted') taken();
    else if (line?.type === 'step-finish') {
      const { input, output, reasoning, cache } = line.tokens;
      spent.inputTokens += input + cache.read + cache.write;
      spent.cachedTokens += cache.read;
      spent.outputTokens += output + reasoning;
      spent.usd += line.cost;
      // It says 0 of a model whose price it does not know, and of tokens that the provider did not count.
      if (spent.outputTokens > 0) run.spend({ ...spent, usd: spent.usd || null });
    } else if (line?.type === 'retry') {
      const isLong = line.next - Date.now() > LONGEST_WAIT_MS;
      // A local model that is not running is this machine's fault, and must not pause the runner on other workers.
      const status = /cannot connect/i.test(line.message) ? null : 429;
      if (isLong || line.attempt > 1) run.end(apiFailure(status, line.message, isLong ? line.next : null));
    } else if (line?.type === 'refused') {
      const ending = apiFailure(line.status, line.message, null);
      if (ending.kind !== 'failed') run.end(ending);
    }
  }
  return {
    readLog,
    nextPromptTaken: () =>
      new Promise((resolve) => {
        taken = resolve;
        // A call is held meanwhile, so a line that never comes must not hold it to the session's end.
        setTimeout(resolve, LONGEST_WAIT_MS).unref();
      }),
  };
}
