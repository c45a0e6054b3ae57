// An agent's `crewtab`, MCP server included, as a line to its supervisor. The team's folder need not be in sight.
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import { serveOn } from './sockets.ts';

/** Plain data, in both directions, for one run of `crewtab`. */
const fromAgent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), args: z.array(z.string()) }),
  z.object({ type: z.literal('input'), text: z.string() }),
  z.object({ type: z.literal('end') }),
  z.object({ type: z.literal('file'), id: z.number(), base64: z.optional(z.string()), error: z.optional(z.string()) }),
  z.object({ type: z.literal('closed') }),
]);
export type FromAgent = z.infer<typeof fromAgent>;
export type ToAgent =
  | { type: 'stdout' | 'stderr'; text: string }
  | { type: 'exit'; code: number }
  | { type: 'read'; id: number; path: string; most: number };

export interface Reports {
  /** Opens a line for one command, which the supervisor performs as this session. It is sent `run` first and `closed` last. */
  open(hear: (message: ToAgent) => void): (message: FromAgent) => void;
  /** Resolves when all that was asked has been done. */
  settled(): Promise<void>;
  /** On the team's own machine, an agent with no sandbox runs crewtab itself, and so can report after a crash. */
  direct: { argv: string[]; token: string } | null;
}

const MOST_BYTES: number = 256 * 2 ** 20;

/**
 * Only a command that asks for its input gets it, so that `crewtab` in a loop does not eat the loop's. A file that a
 * command names is read here, where the agent's bounds hold. `isMcpBound` says whether they hold for its MCP server.
 */
export const clientScript = (socket: string, isMcpBound: boolean): string => `const args = process.argv.slice(2);
const line = require('node:net').connect(${JSON.stringify(socket)});
const send = (message) => line.write(JSON.stringify(message) + '\\n');
async function read(path, most) {
  if (args[0] === 'mcp' && ${!isMcpBound}) throw new Error('this tool reads no file here. Run crewtab with --attach in your shell');
  return Buffer.concat(await require('node:fs').createReadStream(path, { end: most }).toArray()).toString('base64');
}
send({ type: 'run', args });
if (args[0] !== 'mcp' && !args.includes('-')) send({ type: 'end' });
else process.stdin.setEncoding('utf8').on('data', (text) => send({ type: 'input', text })).on('end', () => send({ type: 'end' }));
require('node:readline').createInterface({ input: line }).on('error', () => {}).on('line', (json) => {
  const { type, text, code, id, path, most } = JSON.parse(json);
  if (type === 'exit') process.exitCode = code;
  else if (type !== 'read') process[type].write(text);
  else read(path, most).then((base64) => send({ type: 'file', id, base64 }), ({ message }) => send({ type: 'file', id, error: message }));
});
line.on('close', () => {
  if (process.exitCode === undefined) console.error('This session can write nothing: it has ended. Stop work and exit.');
  process.exitCode ??= 1;
  process.stdin.destroy();
});
`;

export function serveReports(socket: string, reports: Reports): Promise<() => void> {
  const server = createServer((client) => {
    const say = reports.open((message) => {
      client.write(`${JSON.stringify(message)}\n`);
      if (message.type === 'exit') client.end();
    });
    client.on('close', () => say({ type: 'closed' }));
    client.on('data', () => client.bytesRead > MOST_BYTES && client.destroy());
    createInterface({ input: client })
      .on('error', () => {})
      .on('line', (line) => {
        try {
          say(fromAgent.parse(JSON.parse(line)));
        } catch {
          client.destroy();
        }
      });
  });
  server.maxConnections = 32;
  return serveOn(socket, server);
}
