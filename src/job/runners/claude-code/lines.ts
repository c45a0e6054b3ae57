// The lines of Claude Code's stream-json output that crewtab reads, and only the fields that it reads.
import * as z from 'zod/mini';

const count = z.catch(z.number(), 0);
const text = z.catch(z.string(), '');
const maybeNumber = z.catch(z.nullable(z.number()), null);

const tokens = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
});
export type Tokens = z.infer<typeof tokens>;

const init = z.object({
  type: z.literal('system'),
  subtype: z.literal('init'),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })),
  sandbox_enabled: z.optional(z.boolean()),
});

const retry = z.object({
  type: z.literal('system'),
  subtype: z.literal('api_retry'),
  retry_delay_ms: count,
  error_status: maybeNumber,
  error: text,
});

const assistant = z.object({
  type: z.literal('assistant'),
  error: text,
  message: z.object({
    id: text,
    usage: z.optional(tokens),
    content: z.array(
      z.object({ type: z.string(), text, id: text, name: text, input: z.catch(z.record(z.string(), z.unknown()), {}) }),
    ),
  }),
});

const user = z.object({
  type: z.literal('user'),
  message: z.object({
    content: z.array(z.object({ tool_use_id: text, is_error: z.optional(z.boolean()), content: text })),
  }),
  tool_result_meta: z.optional(z.array(z.object({ id: text, refused_by: text, non_execution_kind: text }))),
});

const streamed = z.object({
  type: z.literal('stream_event'),
  event: z.union([
    z.object({ type: z.literal('message_start'), message: z.object({ id: z.string(), usage: tokens }) }),
    z.object({ type: z.literal('message_delta'), usage: tokens }),
  ]),
});

const window = z.catch(z.nullable(z.object({ utilization: z.number(), resetsAt: z.number() })), null);
const rateLimit = z.object({
  type: z.literal('rate_limit_event'),
  rate_limit_info: z.object({
    status: z.string(),
    resetsAt: maybeNumber,
    unifiedWindows: z.catch(z.nullable(z.object({ five_hour: window, seven_day: window })), null),
  }),
});

const result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: text,
  errors: z.catch(z.array(z.string()), []),
  api_error_status: maybeNumber,
  total_cost_usd: maybeNumber,
  modelUsage: z.catch(
    z.record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
      }),
    ),
    {},
  ),
  structured_output: z.optional(z.unknown()),
});

export const claudeCodeLine = z.discriminatedUnion('type', [
  z.discriminatedUnion('subtype', [init, retry]),
  ...[assistant, user, streamed, rateLimit, result],
]);
export type Line<Type> = Extract<z.infer<typeof claudeCodeLine>, { type: Type }>;
