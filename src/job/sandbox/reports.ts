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
]);
export type FromAgent = z.infer<typeof fromAgent>;
export type ToAgent = { type: 'stdout' | 'stderr'; text: string } | { type: 'exit'; code: number };

export interface Reports {
  /** Opens a line for one command, which the supervisor performs as this session. It is sent `run` first and `end` last. */
  open(hear: (message: ToAgent) => void): (message: FromAgent) => void;
  /** Resolves when all that was asked has been done. */
  settled(): Promise<void>;
  /** On the team's own machine, an agent with no sandbox runs crewtab itself, and so can report after a crash. */
  direct: { argv: string[]; token: string } | null;
}

const MOST_BYTES: number = 64 * 2 ** 20;

/**
 * Only a command that asks for its input gets it, so that `crewtab` in a loop does not eat the loop's. A `--file` is
 * read here, where the agent's bounds hold, and sent as the input.
 */
export const clientScript = (socket: string): string => `const args = process.argv.slice(2);
const fileAt = args.find((word) => word !== '--json') === 'propose' ? args.findIndex((word) => /^--file(=|$)/.test(word)) : -1;
const [, path = args[fileAt + 1]] = /^--file=(.*)/s.exec(args[fileAt]) ?? [];
let input = () => process.stdin;
if (fileAt >= 0 && path) {
  args.splice(fileAt, args[fileAt] === '--file' ? 2 : 1, '--file', '-');
  const fail = (error) => { console.error(error.message); process.exit(1); };
  if (path !== '-') input = () => require('node:fs').createReadStream(path).on('error', fail);
}
const line = require('node:net').connect(${JSON.stringify(socket)});
const send = (message) => line.write(JSON.stringify(message) + '\\n');
send({ type: 'run', args });
if (args[0] !== 'mcp' && !args.includes('-')) send({ type: 'end' });
else input().setEncoding('utf8').on('data', (text) => send({ type: 'input', text })).on('end', () => send({ type: 'end' }));
require('node:readline').createInterface({ input: line }).on('error', () => {}).on('line', (json) => {
  const { type, text, code } = JSON.parse(json);
  if (type === 'exit') process.exitCode = code;
  else process[type].write(text);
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
    client.on('close', () => say({ type: 'end' }));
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
