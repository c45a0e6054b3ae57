// Both CLIs run a hook before each tool call. Ours asks this process, which holds the rules and the counts, so the
// agent has no file to tamper with, and one whose supervisor has died can do nothing but report.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { shellWord } from '../../os/shell-word.ts';
import type { Verdict } from './guard.ts';
import type { Run } from './run.ts';
import { writePrivate } from './scripts.ts';

const hookInput = z.object({
  hook_event_name: z.string(),
  transcript_path: z.nullish(z.string()),
  tool_name: z._default(z.string(), ''),
  tool_input: z.catch(z.record(z.string(), z.unknown()), {}),
});
export type HookInput = z.infer<typeof hookInput>;

export interface Hook {
  /** The `hooks` setting, which has the same form in both CLIs. */
  settings: Record<string, unknown>;
  /** What the CLI said when the session started. Null means that it does not run hooks. */
  started(): HookInput | null;
}

// The CLIs let a call through when a hook fails or times out, unless it exits 2. So it gives up well before they do.
const TIMEOUT_SECONDS = 120;
const client = (url: string): string => `const input = require('node:fs').readFileSync(0, 'utf8');
const fail = () => process.exit(String(JSON.parse(input).tool_name).startsWith('mcp__crewtab__') ? 0 : 1);
setTimeout(fail, ${TIMEOUT_SECONDS * 500}).unref();
require('node:http')
  .request('${url}', { method: 'POST', agent: false }, (reply) => reply.on('error', fail).pipe(process.stdout))
  .on('error', fail)
  .end(input);
`;

function answer(verdict: Verdict): string {
  if ('notice' in verdict && verdict.notice === '') return '';
  const decision =
    'refusal' in verdict
      ? { permissionDecision: 'deny', permissionDecisionReason: verdict.refusal }
      : { additionalContext: verdict.notice };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } });
}

export async function serveHook(run: Run, decide: (input: HookInput) => Verdict): Promise<Hook> {
  const secret = `/${randomUUID()}`;
  let started: HookInput | null = null;

  async function reply(request: IncomingMessage): Promise<string> {
    if (request.url !== secret) throw new Error('Not our hook');
    const input = hookInput.parse(await json(request));
    if (input.hook_event_name === 'PreToolUse') return answer(decide(input));
    started ??= input;
    return '';
  }

  const server = createServer((request, response) => {
    reply(request).then(
      (text) => response.end(text),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  run.defer(() => server.close().closeAllConnections());
  const { port } = z.object({ port: z.number() }).parse(server.address());

  const script = writePrivate(run.call, 'hook.cjs', client(`http://127.0.0.1:${port}${secret}`));
  const refuse = 'echo "crewtab could not check this call. Checkpoint and stop." >&2; exit 2';
  const command = `NODE_OPTIONS= ${shellWord(process.execPath)} ${shellWord(script)} || { ${refuse}; }`;
  const hooks = [{ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }];
  return { settings: { SessionStart: hooks, PreToolUse: hooks }, started: () => started };
}
