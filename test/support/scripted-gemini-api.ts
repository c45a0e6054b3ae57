// A loopback stand-in for the Gemini API, for the real Gemini CLI to talk to. No model is involved.
import { type Answer, type Script, serveScript, textOf } from './scripted-api.ts';

function read({ contents, tools = [], systemInstruction }, url: string) {
  const told = contents.filter(({ role }) => role === 'user').flatMap(({ parts }) => parts);
  // After a cancelled turn, it adds a reply of its own.
  const replies = contents.filter(({ role, parts }) => role === 'model' && !textOf(parts).includes('was interrupted'));
  return {
    model: /models\/(.+):/.exec(url)[1],
    messages: contents,
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    system: textOf(systemInstruction?.parts),
    prompt: textOf(told),
    results: told.flatMap(({ functionResponse: result }) => (result ? Object.values(result.response).join() : [])),
    turn: replies.length,
  };
}

function events({ text, calls = [], usage = { input: 100, output: 20 } }: Answer) {
  const parts = [
    ...(text === undefined ? [] : [{ text }]),
    ...calls.map(({ name, input }) => ({ functionCall: { name: name.replaceAll('__', '_'), args: input } })),
  ];
  const usageMetadata = { promptTokenCount: usage.input, candidatesTokenCount: usage.output };
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
}

/** `env` points Gemini CLI at this server, with a made-up key: use it with `auth: api-key`. */
export async function scriptedGeminiApi(script: Script) {
  const { url, requests } = await serveScript({ path: /:streamGenerateContent$/, read, events }, script);
  return { url, requests, env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'made-up-gemini-key' } };
}
