// mcp/: a front end. It offers the commands as tools, to an agent in a session or to the owner's own client.
import * as z from 'zod/mini';
import { command } from '../commands/command.ts';

export const mcp = command({
  name: 'mcp',
  summary: 'Serve the commands as MCP tools on stdin and stdout',
  callers: 'anyone',
  input: z.strictObject({}),
  run: async ({ actor: _, ...runtime }): Promise<void> => (await import('./server.ts')).serve(runtime),
});
