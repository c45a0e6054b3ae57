import * as z from 'zod/mini';
import { command } from '../commands/command.ts';
import { optional } from '../commands/inputs.ts';
import type { Runtime } from '../rules/runtime.ts';
import type { Dashboard } from './server.ts';

const DEFAULT_PORT: number = 4747;

/** The server is loaded only here, so that no other command waits for it. */
export async function startDashboard(runtime: Runtime, port: number): Promise<Dashboard> {
  return (await import('./server.ts')).startDashboard(runtime, port);
}

export const dashboard = command({
  name: 'dashboard',
  summary: 'Serve the dashboard and the REST API on this machine, until interrupted',
  // Its token acts as the owner, so no session may start one.
  callers: ['owner'],
  input: z.strictObject({
    port: optional(
      z.int().check(z.nonnegative(), z.maximum(65_535)),
      `The port (default ${DEFAULT_PORT}); 0 takes a free one`,
    ),
  }),
  async run(context, { port = DEFAULT_PORT }): Promise<Pick<Dashboard, 'url' | 'token' | 'link'>> {
    const { url, token, link } = await startDashboard(context, port);
    return { url, token, link };
  },
});
