// A loopback stand-in for OpenAI's Responses API, for the real Codex to talk to. No model is involved.
import { type Answer, type Script, type ScriptedRequest, serveScript, textOf } from './scripted-api.ts';

function read(body) {
  const { model, tools = [], instructions = '', input } = body;
  const from = (role: string) => input.filter((item) => item.role === role).map((item) => textOf(item.content));
  const results = input.filter((item) => item.type?.endsWith('_output')).map((item) => textOf(item.output));
  return {
    model,
    messages: input,
    tools: tools.flatMap((tool) => tool.tools?.map(({ name }) => `${tool.name}__${name}`) ?? tool.name ?? tool.type),
    system: [instructions, ...from('developer')].join('\n'),
    prompt: from('user').join('\n'),
    results,
    turn: results.length,
  };
}

/** A text as input is a freeform tool, as `apply_patch` is. Each MCP server's tools are in a namespace. */
function callItem(fullName: string, input: unknown, id: string) {
  const [, namespace, name = fullName] = /^(mcp__.+?)__(.+)$/.exec(fullName) ?? [];
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id: id, name, input }
    : { type: 'function_call', call_id: id, namespace, name, arguments: JSON.stringify(input) };
}

function events({ text, calls = [], usage = { input: 100, output: 20 } }: Answer, _: ScriptedRequest, id: number) {
  const said = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
  const items = [
    ...(text === undefined ? [] : [said]),
    ...calls.map(({ name, input }, index) => callItem(name, input, `call_${id}_${index}`)),
  ];
  const tokens = { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output };
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id: `resp_${id}`, usage: tokens } },
  ];
}

/** `env` points crewtab's Codex at this server, with a made-up key: use it with `auth: api-key`. */
export async function scriptedResponsesApi(script: Script) {
  const { url, requests } = await serveScript({ path: /^\/v1\/responses$/, read, events }, script);
  return { url, requests, env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'made-up-openai-key' } };
}
