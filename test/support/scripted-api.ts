// What the scripted APIs share: a loopback server that asks a test's function for each reply.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface ScriptedRequest {
  model: string;
  /** The names of the tools on offer. */
  tools: string[];
  system: string;
  /** Everything in the user's messages but the tools' results. */
  prompt: string;
  /** What each tool call so far returned, oldest first. */
  results: string[];
  /** How many replies this conversation already holds: 0 in its first request. */
  turn: number;
  messages: unknown[];
  headers: Record<string, string | string[] | undefined>;
}

export interface ToolCall {
  name: string;
  input: unknown;
}

export interface Answer {
  text?: string;
  calls?: ToolCall[];
  headers?: Record<string, string>;
  usage?: { input: number; output: number };
}

export type Reply =
  Answer | { status: number; error?: Record<string, unknown>; headers?: Record<string, string> } | { hang: true };

export type Script = (request: ScriptedRequest) => Reply | Promise<Reply>;

/** A script that makes one tool call in each turn, then says that it has finished. */
export function inTurn(...calls: ToolCall[]): Script {
  return ({ turn }) => (turn < calls.length ? { calls: [calls[turn]] } : { text: 'Finished.' });
}

interface Dialect {
  path: RegExp;
  read(body: never, url: string): Omit<ScriptedRequest, 'headers'>;
  events(answer: Answer, request: ScriptedRequest, id: number): { type?: string }[];
}

function refuse(response: ServerResponse, status: number, error = {}, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(
    JSON.stringify({ type: 'error', error: { type: 'api_error', message: `Scripted ${status}`, ...error } }),
  );
}

/** The server closes when the test ends. */
export async function serveScript(dialect: Dialect, script: Script) {
  const requests: ScriptedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== 'POST' || !incoming.url?.split('?')[0].match(dialect.path)) return refuse(response, 404);
    const body = await json(incoming).catch(() => null);
    if (body === null) return refuse(response, 400);
    const request = { ...dialect.read(body as never, incoming.url), headers: incoming.headers };
    const id = requests.push(request);
    const reply = await script(request);
    if ('hang' in reply) return;
    if ('status' in reply) return refuse(response, reply.status, reply.error, reply.headers);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
    for (const event of dialect.events(reply, request, id)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as { port: number }).port}`, requests };
}

/** The text of a string, or of a list of content blocks. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content) ? content.map((block) => block.text ?? '').join('\n') : '';
}
