// A loopback stand-in for Anthropic's Messages API, for the real Claude Code to talk to. No model is involved.
import { type Answer, type Script, type ScriptedRequest, serveScript, textOf } from './scripted-api.ts';

export { inTurn } from './scripted-api.ts';

function read({ model, tools = [], system, messages }) {
  const told = messages.filter((message) => message.role !== 'assistant');
  const blocks = told.flatMap((message) => (Array.isArray(message.content) ? message.content : []));
  return {
    model,
    messages,
    tools: tools.map((tool) => tool.name),
    system: textOf(system),
    prompt: told.map((message) => textOf(message.content)).join('\n'),
    results: blocks.filter((block) => block.type === 'tool_result').map((block) => textOf(block.content)),
    turn: messages.length - told.length,
  };
}

function events(
  { text, calls = [], usage = { input: 100, output: 20 } }: Answer,
  request: ScriptedRequest,
  id: number,
) {
  const blocks = [
    ...(text === undefined ? [] : [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } }]),
    ...calls.map(({ name, input }, index) => ({
      start: { type: 'tool_use', id: `toolu_${id}_${index}`, name, input: {} },
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    })),
  ];
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, content: [] };
  return [
    { type: 'message_start', message: { ...message, usage: { input_tokens: usage.input, output_tokens: 1 } } },
    ...blocks.flatMap(({ start, delta }, index) => [
      { type: 'content_block_start', index, content_block: start },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: usage.output },
    },
    { type: 'message_stop' },
  ];
}

/**
 * `env` points Claude Code at this server and nowhere else, with a made-up key: use it with `auth: api-key`.
 * A triage answer is a call of the tool `StructuredOutput`.
 */
export async function scriptedMessagesApi(script: Script) {
  const { url, requests } = await serveScript({ path: /^\/v1\/messages$/, read, events }, script);
  const env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'made-up-anthropic-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
  };
  return { url, requests, env };
}
