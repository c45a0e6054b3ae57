// A loopback stand-in for the Chat Completions API that local models serve, for the real opencode. No model is involved.
import { scratch, writeFiles } from './scratch.ts';
import { type Answer, type Script, type ScriptedRequest, serveScript, textOf } from './scripted-api.ts';

function read({ model, tools = [], messages }) {
  const from = (role: string) => messages.filter((each) => each.role === role).map(({ content }) => textOf(content));
  return {
    model,
    messages,
    tools: tools.map((tool) => tool.function.name),
    system: from('system').join('\n'),
    prompt: from('user').join('\n'),
    results: from('tool'),
    turn: from('assistant').length,
  };
}

function events({ text, calls = [], usage = { input: 100, output: 20 } }: Answer, _: ScriptedRequest, id: number) {
  const tool_calls = calls.map(({ name, input }, index) => ({
    ...{ index, id: `call_${id}_${index}`, type: 'function' },
    function: { name: name.replace(/^mcp__(.+?)__/, '$1_'), arguments: JSON.stringify(input) },
  }));
  return [
    { choices: [{ index: 0, delta: { role: 'assistant', content: text, tool_calls } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output },
    },
  ];
}

/** `env` gives opencode an owner's settings in which this server is the provider `local`. Only `dear` has a price. */
export async function scriptedChatApi(script: Script) {
  const { url, requests } = await serveScript({ path: /^\/v1\/chat\/completions$/, read, events }, script);
  const local = {
    options: { baseURL: `${url}/v1`, apiKey: '{env:LOCAL_KEY}' },
    models: { coder: {}, dear: { cost: { input: 3, output: 15 } } },
  };
  const folder = scratch();
  writeFiles(folder, {
    'opencode/opencode.jsonc': `// Mine\n${JSON.stringify({ model: 'local/coder', provider: { local } })}`,
  });
  return { url, requests, env: { XDG_CONFIG_HOME: folder, LOCAL_KEY: 'made-up-local-key' } };
}
